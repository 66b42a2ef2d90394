#include "master/web/secrets.h"

#include <re2/re2.h>

namespace millrace {
namespace {

constexpr char kSecretName[] =
    R"((?i:[^=\n]*(?:(?:secret|passw|credential)[^=\n]*|token|[._-]key|apikey)))";

// Keeps the pattern's two groups, and hides what lies between them.
bool Hide(const std::string& pattern, std::string& text) {
  return RE2::GlobalReplace(&text, RE2(pattern, RE2::Latin1), R"(\1(hidden)\2)") > 0;
}

// A streaming job's variables and properties are lines of NAME=VALUE in one parameter each.
bool HideValuesOf(const std::string& names, std::string& lines) {
  return Hide("(?m)^(" + names + "=).+()", lines);
}

}  // namespace

bool HideSecrets(pb::JobSpec& spec) {
  bool any = false;
  for (auto& [name, value] : *spec.mutable_settings()->mutable_params()) {
    if (RE2::FullMatch(name, kSecretName)) any |= Hide("(?s)^().+()", value);
    const bool variables = spec.job() == "streaming" && name == "environment";
    any |= HideValuesOf(variables ? R"([^=\n]*)" : kSecretName, value);
    any |= Hide(R"((://[^/:@\s]*:)[^/\s]+(@))", value);
  }
  return any;
}

}  // namespace millrace
