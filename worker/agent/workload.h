// The jobs and attempts that a worker has been given. They outlast any one stream to the master.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <string>
#include <vector>

#include "proto/worker.pb.h"
#include "worker/agent/plugins.h"
#include "worker/agent/slots.h"
#include "worker/agent/work_folders.h"
#include "worker/shuffle/server.h"

namespace millrace {

// Safe to call from any thread, but commands must come from one at a time.
class Workload {
 public:
  // `local` holds what every task of this worker is told. The references must outlive the object.
  Workload(pb::Task::Local local, Plugins plugins, WorkFolders& folders, ShuffleServer& shuffle);

  // The master's commands; see proto/worker.proto.
  void Open(pb::OpenJob job);
  void Locate(pb::LocateMaps maps);
  absl::StatusOr<Assignment> Assign(pb::Assign assign);
  void Kill(uint64_t attempt_id);
  void Forget(const std::string& job_id);

  void KillAll();
  // The master has been sent this attempt's end.
  void Retire(const pb::AttemptEnded& ended);

  bool empty() const;
  void AddTo(pb::Register& registration) const;
  void AddTo(pb::Heartbeat& heartbeat) const;

 private:
  struct Job {
    std::shared_ptr<const pb::JobSpec> spec;
    pb::Task common;
    pb::MapLocations map_locations;
    std::vector<uint64_t> map_outputs;
  };
  struct Running {
    std::string job_id;  // Empty once the job has been forgotten.
    pb::Stage stage;
    std::shared_ptr<LiveAttempt> attempt;
  };

  const pb::Task::Local local_;
  const Plugins plugins_;
  WorkFolders& folders_;
  ShuffleServer& shuffle_;
  mutable absl::Mutex mutex_;
  absl::flat_hash_map<std::string, Job> jobs_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<uint64_t, Running> running_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace millrace
