// The one secret that a cluster shares. Whoever holds it can run code on the workers.
#pragma once

#include <string>

#include "common/status.h"

namespace millrace {

// The name in every cluster's certificate. Peers check this in place of the host's name.
inline constexpr char kCertificateName[] = "millrace";

struct Credentials {
  std::string certificate;  // In PEM. Self-signed: both the root and every party's identity.
  std::string private_key;  // In PEM.
  std::string view_token;   // Opens the status page, and nothing else.
};

absl::StatusOr<Credentials> GenerateCredentials();

// Refuses a file that is damaged, or whose key is not its certificate's.
absl::StatusOr<Credentials> ReadCredentials(const std::string& path);

// For the master: reads the file, first making it with mode 0600 if there is none.
absl::StatusOr<Credentials> ReadOrCreateCredentials(const std::string& path);

}  // namespace millrace
