// The commit protocol for stores that can rename a folder in one step.
//
// While a job runs, a hidden folder lies beside its output OUT:
//
//   .OUT.millrace/                 holds the lock
//   .OUT.millrace/RUN/attempts/    files as attempts write them
//   .OUT.millrace/RUN/publish/     the winners; becomes OUT
//   .OUT.millrace/RUN/old/         the earlier OUT, for a moment, where folders cannot be exchanged
//
// Staging.folder is RUN's path, and Staging.identity is publish/'s. Recovery looks where that
// identity is, because replaying an exchange would bring the earlier output back.
#pragma once

#include "common/storage/output.h"
#include "common/storage/storage.h"

namespace millrace {

class FolderStorage : public Storage {
 public:
  absl::StatusOr<pb::Staging> Reserve(const std::string& job_id, const pb::JobSpec& spec,
                                      const pb::Staging* journalled) final;
  absl::StatusOr<std::unique_ptr<Writer>> Stage(const pb::Staging& staging, uint64_t attempt_id,
                                                const std::string& name) final;
  absl::Status Commit(const pb::Staging& staging, const std::vector<pb::Receipt>& receipts) final;
  absl::Status Abort(const pb::Staging& staging) final;

 protected:
  // The path to publish at for the output that the user named. Makes its parent.
  virtual absl::StatusOr<std::string> PrepareOutput(const std::string& output) = 0;
  // Makes the parent of the staging's folder if need be, and locks it.
  virtual absl::StatusOr<std::unique_ptr<OutputLock>> Lock(const pb::Staging& staging) = 0;
  // Starts a file, and makes no folder for it: so an attempt that outlives its job leaves nothing.
  // Close returns `receipt` with the size filled in.
  virtual absl::StatusOr<std::unique_ptr<Writer>> CreateStaged(const std::string& path,
                                                               pb::Receipt receipt,
                                                               bool durable) = 0;
  // Swaps two folders in one step, or returns kUnimplemented.
  virtual absl::Status Exchange(const std::string& fresh, const std::string& old) = 0;
  // Makes the folder's list of entries durable.
  virtual absl::Status Sync(const std::string& folder) = 0;

 private:
  absl::Status HoldLock(const pb::Staging& staging);
  absl::Status Prepare(pb::Staging& staging);
  absl::Status Resume(const pb::Staging& staging);
  absl::StatusOr<bool> HasIdentity(const std::string& folder, const pb::Staging& staging);
  absl::StatusOr<bool> CheckOutput(const pb::Staging& staging);
  absl::Status Gather(const pb::Staging& staging, const std::vector<pb::Receipt>& receipts);
  absl::Status Publish(const pb::Staging& staging);
  absl::Status Discard(const std::string& run, const std::string& output);

  OutputLocks locks_;
};

}  // namespace millrace
