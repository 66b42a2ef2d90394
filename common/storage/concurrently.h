// Hiding a remote store's latency when there are many small things to ask of it.
#pragma once

#include <functional>

#include "common/status.h"

namespace millrace {

inline constexpr size_t kRequestsAtOnce = 16;

// Calls `work` for each index below `count`, from several threads. After a failure it starts no
// more, and returns the failure with the lowest index.
absl::Status ForEachConcurrently(size_t count, const std::function<absl::Status(size_t)>& work,
                                 size_t max_threads = kRequestsAtOnce);

}  // namespace millrace
