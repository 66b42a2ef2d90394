#include "master/web/secrets.h"

#include <re2/re2.h>

namespace millrace {
namespace {

constexpr char kSecretName[] =
    R"((?i:[^=\n]*(?:(?:secret|passw|credential)[^=\n]*|token|[._-]key|apikey)))";

// Keeps the pattern's two groups, and hides what lies between them.
bool Hide(const RE2& pattern, std::string& text) {
  return RE2::GlobalReplace(&text, pattern, R"(\1(hidden)\2)") > 0;
}

// A streaming job's variables and properties are lines of NAME=VALUE in one parameter each.
RE2 ValuesOf(const std::string& names) { return {"(?m)^(" + names + "=).+()", RE2::Latin1}; }

}  // namespace

bool HideSecrets(pb::JobSpec& spec) {
  static const RE2 secret_name(kSecretName);
  static const RE2 everything("(?s)^().+()", RE2::Latin1);
  static const RE2 all_values = ValuesOf(R"([^=\n]*)");
  static const RE2 secret_values = ValuesOf(kSecretName);
  static const RE2 url_password(R"((://[^/:@\s]*:)[^/\s]+(@))", RE2::Latin1);
  bool any = false;
  for (auto& [name, value] : *spec.mutable_settings()->mutable_params()) {
    if (RE2::FullMatch(name, secret_name)) any |= Hide(everything, value);
    const bool variables = spec.job() == "streaming" && name == "environment";
    any |= Hide(variables ? all_values : secret_values, value);
    any |= Hide(url_password, value);
  }
  return any;
}

}  // namespace millrace
