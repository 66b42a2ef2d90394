// The rules for a job's output folder that hold on every storage.
#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/storage/storage.h"

namespace millrace {

inline constexpr char kSuccessName[] = "_SUCCESS";

// A name that no other run of any job has had, for its files in waiting.
std::string NewRunName(const std::string& job_id);

// Refuses a name that would not be one new entry of a folder.
absl::Status CheckOutputName(std::string_view name);
// Also refuses two files of one name.
absl::Status CheckReceipts(const std::vector<pb::Receipt>& receipts);

// Refuses to replace an existing output that holds `entries`, unless the user asked for that and a
// job or Hadoop could have written them all.
absl::Status CheckReplaceable(const pb::Staging& staging, const std::vector<FileInfo>& entries);

// A folder's entries, held against the files that should be there.
struct Tally {
  std::vector<FileInfo> others;  // Those that no receipt names.
  absl::Status complete;         // An error if a file is missing or has another size.
};
Tally TallyParts(const pb::Staging& staging, const std::vector<pb::Receipt>& receipts,
                 std::vector<FileInfo> entries);

absl::Status OutputIsNoFolder(std::string_view output);
absl::Status OutputInUse(std::string_view output);
absl::Status StagingLost(const pb::Staging& staging);
absl::Status PartLost(const pb::Staging& staging, std::string_view name);

// Keeps other jobs from one output. If it is destroyed unreleased, as in a crash, the next job may
// take the output over.
class OutputLock {
 public:
  virtual ~OutputLock() = default;

  // Unlocks, and leaves no trace.
  virtual absl::Status Release() = 0;
};

// The locks that this process holds, by the staging that each is for.
class OutputLocks {
 public:
  using Take = std::function<absl::StatusOr<std::unique_ptr<OutputLock>>()>;

  // Calls `take` unless the lock is held already.
  absl::Status Hold(const pb::Staging& staging, const Take& take);
  // Does nothing unless the lock is held.
  absl::Status Release(const pb::Staging& staging);

 private:
  absl::Mutex mutex_;
  std::map<std::string, std::unique_ptr<OutputLock>> held_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace millrace
