#include "worker/agent/memory_pool.h"

#include <unistd.h>

#include <fstream>

#include "common/text.h"

namespace millrace {

absl::Status MemoryPool::Charge(pid_t process, uint64_t bytes) {
  const absl::MutexLock lock(&mutex_);
  held_[process] = bytes;
  uint64_t total = 0;
  for (const auto& [other, held] : held_) {
    if (held > bytes) return absl::OkStatus();
    total += held;
  }
  if (total <= limit_) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format(
      "the task ran out of memory: it held {}, and this worker's tasks may hold {} together "
      "(--memory-limit); make the job keep less, or lower its --memory",
      FormatBytes(bytes), FormatBytes(limit_)));
}

void MemoryPool::Release(pid_t process) {
  const absl::MutexLock lock(&mutex_);
  held_.erase(process);
}

uint64_t MeasureMemory(pid_t process) {
  uint64_t mapped = 0;
  uint64_t resident = 0;
  uint64_t file_backed = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident >> file_backed;
  uint64_t bytes = (resident - file_backed) * sysconf(_SC_PAGESIZE);
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process));
  for (pid_t child = 0; children >> child;) bytes += MeasureMemory(child);
  return bytes;
}

}  // namespace millrace
