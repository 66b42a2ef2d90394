// Stops a runaway allocation before it takes the machine down.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>
#include <sys/types.h>

#include <cstdint>

#include "common/status.h"

namespace millrace {

// The memory that a worker's running attempts share. One may take all that the others leave; past
// the limit, the largest has to go. Safe to call from any thread.
class MemoryPool {
 public:
  explicit MemoryPool(uint64_t limit) : limit_(limit) {}

  // Records what the process holds now. An error means that it is the one to go.
  absl::Status Charge(pid_t process, uint64_t bytes);
  void Release(pid_t process);

 private:
  const uint64_t limit_;
  absl::Mutex mutex_;
  absl::flat_hash_map<pid_t, uint64_t> held_ ABSL_GUARDED_BY(mutex_);
};

// The resident bytes of a process and its descendants, leaving out mapped files.
uint64_t MeasureMemory(pid_t process);

}  // namespace millrace
