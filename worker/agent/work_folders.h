// A worker's private space on its disks.
//
// In each --work-dir it takes the folder millrace-work/, and touches nothing else:
//   jobs/JOB/   map outputs, and the scratch folders of running attempts
//   blobs/      shipped plugins and side files (on the first disk only)
//   trash/      forgotten jobs, being removed
#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "common/file.h"
#include "proto/worker.pb.h"

namespace millrace {

// Safe to call from any thread. The destructor empties the folders.
class WorkFolders {
 public:
  // Locks each and clears out what a crash left. kAlreadyExists means that a worker has one.
  static absl::StatusOr<std::unique_ptr<WorkFolders>> Open(const std::vector<std::string>& dirs);
  ~WorkFolders();

  // The jobs/ folders, absolute: the `work_dirs` of worker/shuffle/paths.h.
  const std::vector<std::string>& job_roots() const { return job_roots_; }
  std::string blob_folder() const { return folders_.front().path() + "/blobs"; }

  pb::Disk MeasureDisk() const;

  // A disk that fails here fails only the attempts that are sent to it.
  void AddJob(const std::string& job_id);
  // The job's files are out of reach at once, and are removed in the background.
  void DiscardJob(const std::string& job_id);

 private:
  explicit WorkFolders(std::vector<File> folders);

  void EmptyTrash();

  const std::vector<File> folders_;  // Open, to hold their locks.
  std::vector<std::string> job_roots_;
  absl::Mutex mutex_;
  std::vector<std::string> trash_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread janitor_;
};

// Removes a file, or a folder and its content, as far as it can; logs what is left.
void RemoveTree(const std::string& path);

}  // namespace millrace
