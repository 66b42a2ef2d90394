#include "common/storage/s3/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

#include "common/file.h"
#include "common/storage/environment.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

using Profile = std::map<std::string, std::string>;

// Adds the keys of the profile's section in an AWS file, and returns whether it has one. Nested
// keys, as under "s3 =", count as the section's own.
absl::StatusOr<bool> ReadProfile(const std::string& variable, const std::string& file_name,
                                 const std::string& name, Profile& profile) {
  std::string path = StorageVariable(variable);
  if (path.empty()) path = StorageVariable("HOME") + "/.aws/" + file_name;
  const absl::StatusOr<std::string> text = ReadFile(path);
  // A service's HOME may be a folder that it cannot read.
  if (absl::IsNotFound(text.status()) || (!text.ok() && StorageVariable(variable).empty())) {
    return false;
  }
  RETURN_IF_ERROR(text.status());

  bool found = false;
  bool inside = false;
  const size_t mark = text->starts_with("\xEF\xBB\xBF") ? 3 : 0;
  const std::vector<std::string> lines = absl::StrSplit(text->substr(mark), '\n');
  for (std::string line : lines) {
    absl::StripAsciiWhitespace(&line);
    if (line.starts_with('[')) {
      inside = line.starts_with("[" + name + "]") || line.starts_with("[profile " + name + "]");
      found |= inside;
    } else if (inside) {
      std::pair<std::string, std::string> entry = absl::StrSplit(line, absl::MaxSplits('=', 1));
      absl::StripAsciiWhitespace(&entry.first);
      absl::StripAsciiWhitespace(&entry.second);
      profile[absl::AsciiStrToLower(entry.first)] = entry.second;
    }
  }
  return found;
}

absl::StatusOr<Profile> LoadProfile() {
  const std::string chosen = StorageVariable("AWS_PROFILE");
  const std::string name = chosen.empty() ? "default" : chosen;
  Profile profile;
  ASSIGN_OR_RETURN(const bool in_config, ReadProfile("AWS_CONFIG_FILE", "config", name, profile));
  ASSIGN_OR_RETURN(const bool in_credentials,
                   ReadProfile("AWS_SHARED_CREDENTIALS_FILE", "credentials", name, profile));
  if (!chosen.empty() && !in_config && !in_credentials) {
    return Invalid("AWS_PROFILE is {}, but the shared AWS files have no such profile", name);
  }
  return profile;
}

// The first of the variables that is set. An env file from Windows leaves a CR at its end.
std::string FirstOf(std::initializer_list<const char*> variables, const std::string& otherwise) {
  for (const char* variable : variables) {
    std::string value = StorageVariable(variable);
    absl::StripAsciiWhitespace(&value);
    if (!value.empty()) return value;
  }
  return otherwise;
}

}  // namespace

absl::StatusOr<S3Settings> S3Settings::Load() {
  ASSIGN_OR_RETURN(Profile profile, LoadProfile());
  // A key's three parts come from one place.
  if (!StorageVariable("AWS_ACCESS_KEY_ID").empty()) {
    profile["aws_access_key_id"] = FirstOf({"AWS_ACCESS_KEY_ID"}, "");
    profile["aws_secret_access_key"] = FirstOf({"AWS_SECRET_ACCESS_KEY"}, "");
    profile["aws_session_token"] = FirstOf({"AWS_SESSION_TOKEN"}, "");
  }
  S3Settings settings{
      .endpoint = FirstOf({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, profile["endpoint_url"]),
      .region = FirstOf({"AWS_REGION", "AWS_DEFAULT_REGION"}, profile["region"]),
      .addressing_style = profile["addressing_style"],
      .ca_file = FirstOf({"AWS_CA_BUNDLE"}, profile["ca_bundle"]),
      .key_id = profile["aws_access_key_id"],
      .secret = profile["aws_secret_access_key"],
      .session_token = profile["aws_session_token"],
  };
  if (settings.region.empty()) settings.region = "us-east-1";

  const PathParts endpoint = SplitPath(settings.endpoint);
  if (!settings.endpoint.empty() && ((endpoint.scheme != "http" && endpoint.scheme != "https") ||
                                     settings.endpoint.find('@') != std::string::npos)) {
    return Invalid("AWS_ENDPOINT_URL must be like https://HOST:PORT, with no keys in it");
  }
  if (!settings.key_id.empty() && settings.secret.empty()) {
    return Invalid("there is an AWS_ACCESS_KEY_ID but no AWS_SECRET_ACCESS_KEY to go with it");
  }
  if (std::ranges::any_of(settings.key_id + settings.session_token + settings.region,
                          absl::ascii_iscntrl)) {
    return Invalid("the AWS key, session token or region holds a line break");
  }
  return settings;
}

std::string S3Settings::BucketUrl(const std::string& bucket) const {
  std::string base = endpoint.substr(0, endpoint.find_last_not_of('/') + 1);
  if (base.empty()) {
    base = fmt::format("https://s3.{}.amazonaws.com{}", region,
                       region.starts_with("cn-") ? ".cn" : "");
  }
  // AWS's certificates do not cover a bucket with a dot in its name.
  const bool in_host =
      addressing_style == "virtual" ||
      (addressing_style != "path" && endpoint.empty() && bucket.find('.') == bucket.npos);
  return in_host ? base.insert(base.find("//") + 2, bucket + ".") : base + "/" + bucket;
}

}  // namespace millrace
