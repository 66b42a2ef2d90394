// Decides everything that the master does. Events go in, each with the time, and effects come out.
// It has no clock, thread, file or socket, and the same events always give the same effects.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/status.h"
#include "master/scheduler/results.h"
#include "master/scheduler/run.h"

namespace millrace {

// For one thread at a time. Times must not go backwards.
class Scheduler {
 public:
  static constexpr Millis kTickInterval = 250;
  static constexpr Millis kHeartbeatInterval = 500;

  // `incarnation` must be higher than at any earlier start with this journal.
  Scheduler(uint32_t incarnation, Millis worker_timeout, Millis now);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // Takes up an unfinished job from the journal. Call it before any other event. The job's workers
  // have `worker_timeout` to register again.
  void Recover(const std::string& job_id, const pb::Changes& history);

  // Does nothing if it has a job of that id.
  absl::Status Submit(const std::string& job_id, pb::Change::Submitted submitted, Millis now);
  void Kill(const std::string& job_id, Millis now);
  absl::Status Drain(const std::string& worker_name, Millis now);

  void Hear(StreamId stream, const pb::WorkerMessage& message, Millis now);
  void HangUp(StreamId stream, Millis now);
  void EndChore(const std::string& job_id, absl::StatusOr<pb::Change> outcome, Millis now);
  // Call it every kTickInterval. Only timeouts and backups wait for it.
  void Tick(Millis now);
  // Drops a finished job, once the history has it.
  void Release(const std::string& job_id);

  bool has_effects() const { return !cluster_.effects.empty(); }
  Effects TakeEffects() { return std::exchange(cluster_.effects, {}); }

  // Null unless the job is between Submit and Release.
  const Job* FindJob(const std::string& job_id) const;
  // Oldest first.
  std::vector<const Job*> Jobs() const;
  const Roster& roster() const { return cluster_.roster; }
  const pb::ClusterStatus& totals() const { return cluster_.totals; }

 private:
  Run* FindRun(const std::string& job_id);
  Run& AddRun(const std::string& job_id, const pb::Changes& history);

  void Register(StreamId stream, const pb::Register& registration);
  void ReconcileAttempts(Worker& worker, const pb::Register& registration);
  void ReconcileJobs(Worker& worker, const pb::Register& registration);
  void TakeHeartbeat(Worker& worker, const pb::Heartbeat& heartbeat);
  void TakeEnd(Worker& worker, const pb::AttemptEnded& ended);
  void Remove(Worker& worker, Parting parting, const std::string& reason);
  bool IsNeeded(const Worker& worker) const;

  // Does all that the last event has made possible.
  void Settle();

  const Millis worker_timeout_;
  Millis ticked_at_;
  Cluster cluster_;
  std::map<std::string, Run> runs_by_id_;
  std::vector<Run*> runs_;  // Oldest first.
};

}  // namespace millrace
