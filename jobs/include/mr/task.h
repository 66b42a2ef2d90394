// What job code can ask of, and tell, the task that runs it. Call these on the task's own thread.
#pragma once

#include <mr/abi.h>
#include <mr/internal/host.h>

#include <string>
#include <string_view>

namespace mr {

// What Reject, Refuse and Fail throw.
struct Error {
  abi::Fault fault;
  std::string reason;
};

// Gives up on the current record as bad. That fails the job with the record's file and line, unless
// --skip-bad-records allows it. Reject before you emit: what was emitted stays.
[[noreturn]] MR_COLD inline void Reject(std::string_view reason) {
  throw Error{abi::Fault::kBadRecord, std::string(reason)};
}

// Like Reject, but never skipped. For a fault that an option settles: name it in `reason`.
[[noreturn]] MR_COLD inline void Refuse(std::string_view reason) {
  throw Error{abi::Fault::kRefusedRecord, std::string(reason)};
}

// Fails the job with no retry. Any other exception fails only the attempt.
[[noreturn]] MR_COLD inline void Fail(std::string_view reason) {
  throw Error{abi::Fault::kJob, std::string(reason)};
}

// Fails the attempt, for a reason that has nothing to do with the current record.
[[noreturn]] MR_COLD inline void FailAttempt(std::string_view reason) {
  if (internal::host != nullptr) internal::SetPosition(internal::host->position, SIZE_MAX);
  throw Error{abi::Fault::kAttempt, std::string(reason)};
}

// Adds a line to the job's summary. A task's first ten are kept.
inline void Note(std::string_view text) { internal::host->note(internal::host->self, text); }

// Says what the task is doing, and counts as progress against --task-timeout.
inline void SetStatus(std::string_view text) {
  internal::host->set_status(internal::host->self, text);
}

// A total over the whole job, in which each task counts once however often it ran.
class Counter {
 public:
  explicit Counter(std::string_view name) {
    using internal::host;
    if (host != nullptr) value_ = internal::OrStop(host->counter(host->self, name));
  }

  void operator+=(int64_t amount) { *value_ += amount; }
  void operator++() { ++*value_; }

 private:
  int64_t* value_ = nullptr;
};

struct TaskInfo {
  std::string_view job_id;
  std::string_view scratch_folder;  // Private to this attempt, and removed after it.
  bool is_reduce;
  int index;    // Among the maps, or among the reducers.
  int attempt;  // From 0.
  int maps;
  int reducers;
};

inline TaskInfo Task() {
  const abi::Host& host = *internal::host;
  return {host.job_id,
          host.scratch_folder,
          host.is_reduce,
          static_cast<int>(host.index),
          static_cast<int>(host.attempt),
          static_cast<int>(host.maps),
          static_cast<int>(host.reducers)};
}

}  // namespace mr
