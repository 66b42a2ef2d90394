// How the scheduler takes what workers say, and their comings and goings.
#include <algorithm>

#include "master/scheduler/map_outputs.h"
#include "master/scheduler/scheduler.h"

namespace millrace {

void Scheduler::Register(StreamId stream, const pb::Register& registration) {
  const pb::WorkerInfo& info = registration.worker();
  // A worker that the journal expects will not be back if another has its address.
  for (Worker* replaced : cluster_.roster.Select([&](const Worker& other) {
         return other.stream == 0 && other.info.shuffle_url() == info.shuffle_url() &&
                other.info.boot_id() != info.boot_id();
       })) {
    Remove(*replaced, Parting::kHungUp, "it was restarted");
  }
  if (const Worker* known = cluster_.roster.Find(info.boot_id()); known && known->stream != 0) {
    cluster_.effects.hang_ups.push_back(known->stream);
  }
  Worker& worker = cluster_.roster.Attach(stream, registration, cluster_.now);
  cluster_.effects.news.push_back(
      fmt::format("{} joined with {} slots", info.name(), info.slots()));
  cluster_.effects.Command(stream).mutable_welcome()->set_heartbeat_ms(kHeartbeatInterval);
  ReconcileAttempts(worker, registration);
  ReconcileJobs(worker, registration);
}

void Scheduler::ReconcileAttempts(Worker& worker, const pb::Register& registration) {
  const auto before = worker.occupants;
  absl::flat_hash_set<uint64_t> wanted;
  for (const auto& [attempt_id, occupant] : before) {
    const bool there = std::ranges::count(registration.running(), attempt_id) > 0;
    if (!there) cluster_.roster.Vacate(worker, attempt_id);
    Run* run = FindRun(occupant.job_id);
    if (run == nullptr || !run->job().running().contains(attempt_id)) continue;
    if (there) {
      wanted.insert(attempt_id);
    } else {
      run->Stop(*run->job().FindAttempt(attempt_id), pb::AttemptStatus::LOST,
                "its assignment or its result was lost with a connection");
    }
  }
  for (const uint64_t attempt_id : registration.running()) {
    if (wanted.contains(attempt_id)) continue;
    cluster_.roster.Occupy(worker, attempt_id, {"", worker.FreeSlot()});
    cluster_.effects.Command(worker.stream).set_kill_attempt(attempt_id);
  }
}

void Scheduler::ReconcileJobs(Worker& worker, const pb::Register& registration) {
  absl::flat_hash_set<uint64_t> outputs;
  for (const pb::Register::Held& held : registration.held()) {
    const Job* job = FindJob(held.job_id());
    if (job == nullptr || job->finished() || !job->FindSite(worker.info.boot_id())) {
      cluster_.effects.Command(worker.stream).set_forget_job(held.job_id());
    }
    outputs.insert(held.map_outputs().begin(), held.map_outputs().end());
  }
  for (Run* run : runs_) {
    const std::optional<uint32_t> site = run->job().FindSite(worker.info.boot_id());
    if (site) ReconcileOutputs(*run, *site, outputs);
  }
}

void Scheduler::TakeHeartbeat(Worker& worker, const pb::Heartbeat& heartbeat) {
  worker.disk = heartbeat.disk();
  for (const pb::Heartbeat::Running& running : heartbeat.running()) {
    const auto occupant = worker.occupants.find(running.attempt_id());
    if (occupant == worker.occupants.end()) continue;
    if (Run* run = FindRun(occupant->second.job_id)) run->NoteProgress(running);
  }
}

void Scheduler::TakeEnd(Worker& worker, const pb::AttemptEnded& ended) {
  const auto occupant = worker.occupants.find(ended.attempt_id());
  if (occupant == worker.occupants.end()) return;
  Run* run = FindRun(occupant->second.job_id);
  cluster_.roster.Vacate(worker, ended.attempt_id());
  if (run != nullptr) TakeResult(*run, worker, ended);
}

void Scheduler::Remove(Worker& worker, Parting parting, const std::string& reason) {
  const std::string boot_id = worker.info.boot_id();
  if (parting == Parting::kDismissed) {
    cluster_.effects.news.push_back(worker.info.name() + " is drained");
    cluster_.roster.Remove(worker, pb::WorkerStatus::LEFT, reason);
  } else {
    cluster_.effects.news.push_back(fmt::format("lost {}: {}", worker.info.name(), reason));
    cluster_.totals.set_lost_workers(cluster_.totals.lost_workers() + 1);
    cluster_.roster.Remove(worker, pb::WorkerStatus::LOST, reason);
  }
  for (Run* run : runs_) {
    if (const auto site = run->job().FindSite(boot_id)) LoseSite(*run, *site, parting);
  }
}

bool Scheduler::IsNeeded(const Worker& worker) const {
  return !worker.occupants.empty() || std::ranges::any_of(runs_, [&](const Run* run) {
    const std::optional<uint32_t> site = run->job().FindSite(worker.info.boot_id());
    return site && IsServing(run->job(), *site);
  });
}

}  // namespace millrace
