// The master's memory across restarts: every change to every job, and the history of finished ones.
//
// A write survives the death of the process at once, and a loss of power once Sync has returned.
// What a loss of power takes is always the latest writes, whole.
#pragma once

#include <absl/synchronization/mutex.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/file.h"
#include "master/journal/database.h"
#include "proto/journal.pb.h"

namespace millrace {

// Safe to call from any thread. A job that it does not have is kNotFound.
class Journal {
 public:
  struct Options {
    // Empty keeps it in memory.
    std::string path;
    // The oldest finished jobs are dropped to keep within both.
    int max_history_jobs = 1000;
    int64_t max_history_bytes = int64_t{1} << 30;
  };

  // A finished job's last status, in full and as lists show it.
  struct Summary {
    pb::JobStatus full;
    pb::JobStatus brief;
  };

  // Locks the file against other masters, and starts a new incarnation.
  static absl::StatusOr<std::unique_ptr<Journal>> Open(const Options& options);

  // How often it has been opened.
  uint32_t incarnation() const { return incarnation_; }

  // One transaction. `changes` is by job id.
  absl::Status Write(const std::map<std::string, pb::Changes>& changes,
                     const std::vector<Summary>& finished);
  // Holds up no other call.
  absl::Status Sync() const;
  // Drops a finished job.
  absl::Status Erase(const std::string& job_id);

  // Their ids, oldest first.
  absl::StatusOr<std::vector<std::string>> Unfinished();
  absl::StatusOr<pb::Changes> ReadChanges(const std::string& job_id);
  // Of a finished job.
  absl::StatusOr<pb::JobStatus> ReadStatus(const std::string& job_id);
  // Finished jobs in brief, newest first.
  absl::StatusOr<pb::JobList> ReadHistory(uint32_t offset, uint32_t limit);

 private:
  Journal(Options options, Database database)
      : options_(std::move(options)), database_(std::move(database)) {}

  absl::Status Prepare() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Append(const std::string& job_id, const pb::Changes& changes)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Finish(const Summary& summary) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status TrimHistory() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Drop(const std::string& job_id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Merges the first column of each row into `message`. kNotFound if there is no row.
  absl::Status Read(const char* sql, const std::string& job_id, google::protobuf::Message& message);

  const Options options_;
  uint32_t incarnation_ = 0;
  File write_ahead_log_;
  absl::Mutex mutex_;  // Gives the one connection to one thread at a time.
  Database database_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace millrace
