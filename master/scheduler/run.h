// A job in progress, and the few moves that can be made on it. Each move records its change and
// tells the workers. When to make them is decided in placement, backups, results and map_outputs.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/status.h"
#include "master/scheduler/job.h"
#include "master/scheduler/roster.h"

namespace millrace {

// What all the runs of one scheduler share.
struct Cluster {
  Millis now = 0;
  Roster roster;
  Effects effects;
  uint64_t last_attempt_id = 0;
  // Only the counts since the master's start are set.
  pb::ClusterStatus totals;
};

class Run {
 public:
  // `history` is what the journal holds, which for a new job is nothing.
  Run(Cluster& cluster, std::string job_id, const pb::Changes& history);

  const Job& job() const { return job_; }
  Cluster& cluster() { return cluster_; }
  // Null if that worker is gone.
  Worker* WorkerAt(uint32_t site) { return cluster_.roster.Find(job_.sites()[site].boot_id); }

  // Applies the change, and has it journalled.
  void Record(pb::Change change);
  void NoteProgress(const pb::Heartbeat::Running& running);

  // Whether attempts may start.
  bool open() const { return reserved_ && !job_.conclusion(); }
  // A waiting map whose input lies on that host, if there is one. Each is offered only once.
  std::optional<uint32_t> TakeLocalMap(const std::string& host);
  // The worker must have room.
  void Start(TaskId task, Worker& worker);
  // Ends a running attempt that its worker has not reported on, and has the worker kill it.
  void Stop(const Attempt& attempt, pb::AttemptStatus::State state, const std::string& reason);
  // The running attempts for which `test` holds.
  std::vector<const Attempt*> Running(const auto& test) const {
    std::vector<const Attempt*> chosen;
    for (const auto& [id, attempt] : job_.running()) {
      if (test(*attempt)) chosen.push_back(attempt);
    }
    return chosen;
  }

  // Settles how the job will end, unless that is settled, and stops all its attempts.
  void Conclude(pb::JobStatus::State state, pb::JobFailure failure = {});
  void Fail(const std::string& message, const Attempt* to_blame = nullptr);

  // Starts the chore that is due, if any, or finishes a job that needs no more.
  void Advance();
  void EndChore(absl::StatusOr<pb::Change> outcome);

 private:
  void TellOfJob(Worker& worker);
  void TellOfMaps(Worker& worker);
  void IndexHosts();
  void RecordConclusion(pb::JobStatus::State state, pb::JobFailure failure);

  Chore& StartChore(Chore::Kind kind);
  void StartPlanning();
  void StartCommit();
  void Finish();

  Cluster& cluster_;
  Job job_;
  // This master holds the lock on the output.
  bool reserved_ = false;
  std::optional<Chore::Kind> chore_;
  // The maps that are local to each host, last first.
  absl::flat_hash_map<std::string, std::vector<uint32_t>> local_maps_;
  // One copy for all workers.
  std::shared_ptr<const pb::MasterMessage> locations_;
  uint64_t locations_version_ = 0;
};

}  // namespace millrace
