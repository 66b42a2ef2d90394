// Finds out why the master cannot be reached, which gRPC does not say.
#pragma once

#include "common/address.h"
#include "common/credentials.h"
#include "common/status.h"

namespace millrace {

// Tries a TLS handshake, for a few seconds at most. Returns kUnauthenticated if another cluster's
// master answers, kUnavailable if no master does, and OK if ours is there after all.
absl::Status ProbeMaster(const Address& address, const Credentials& credentials);

}  // namespace millrace
