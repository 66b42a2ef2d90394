// Where S3 is, and the keys to it: from the AWS_* variables, or else the shared AWS files.
#pragma once

#include <string>

#include "common/status.h"

namespace millrace {

struct S3Settings {
  // Reads them afresh, so a key that is renewed in the files takes effect.
  static absl::StatusOr<S3Settings> Load();

  // The URL under which the bucket's keys lie, with no slash at its end.
  std::string BucketUrl(const std::string& bucket) const;

  std::string endpoint;  // Empty for AWS.
  std::string region;
  std::string addressing_style;  // "path" or "virtual"; anything else picks one.
  std::string ca_file;
  std::string key_id;  // With none, requests are not signed.
  std::string secret;
  std::string session_token;
};

}  // namespace millrace
