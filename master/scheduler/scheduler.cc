#include "master/scheduler/scheduler.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "common/limits.h"
#include "master/scheduler/backups.h"
#include "master/scheduler/placement.h"

namespace millrace {

Scheduler::Scheduler(uint32_t incarnation, Millis worker_timeout, Millis now)
    : worker_timeout_(worker_timeout), ticked_at_(now) {
  cluster_.now = now;
  // Reads well in decimal, and stays exact in JSON for 900,000 restarts.
  cluster_.last_attempt_id = incarnation * uint64_t{10'000'000'000};
}

void Scheduler::Recover(const std::string& job_id, const pb::Changes& history) {
  Run& run = AddRun(job_id, history);
  const Job& job = run.job();
  const auto expect = [&](const Site& site) -> Worker& {
    Worker& worker = cluster_.roster.Expect(site.boot_id, cluster_.now);
    worker.info.set_name(site.name);
    worker.info.set_shuffle_url(site.shuffle_url);
    return worker;
  };
  for (const Site& site : job.sites()) {
    if (site.outputs > 0) expect(site);
  }
  for (const auto& [id, attempt] : job.running()) {
    cluster_.roster.Occupy(expect(job.sites()[attempt->site]), id, {job_id, attempt->slot});
  }
  run.Advance();
}

absl::Status Scheduler::Submit(const std::string& job_id, pb::Change::Submitted submitted,
                               Millis now) {
  cluster_.now = now;
  if (runs_by_id_.contains(job_id)) return absl::OkStatus();
  if (runs_.size() >= limits::kMaxUnfinishedJobs) {
    return Invalid("the cluster already has {} unfinished jobs; wait for some to end",
                   runs_.size());
  }
  for (const Run* run : runs_) {
    if (!run->job().finished() && run->job().spec().output() == submitted.spec().output()) {
      return Invalid(
          "another job, {}, is writing {}; wait for it, kill it, or choose another --output",
          run->job().id(), submitted.spec().output());
    }
  }
  pb::Change change;
  *change.mutable_submitted() = std::move(submitted);
  AddRun(job_id, {}).Record(std::move(change));
  Settle();
  return absl::OkStatus();
}

void Scheduler::Kill(const std::string& job_id, Millis now) {
  cluster_.now = now;
  if (Run* run = FindRun(job_id)) run->Conclude(pb::JobStatus::KILLED);
  Settle();
}

absl::Status Scheduler::Drain(const std::string& worker_name, Millis now) {
  cluster_.now = now;
  const std::vector<Worker*> named = cluster_.roster.Select([&](const Worker& worker) {
    return worker.stream != 0 &&
           (worker.info.name() == worker_name || worker.info.host() == worker_name);
  });
  if (named.empty()) {
    return absl::NotFoundError(
        fmt::format("no live worker is called '{}'; 'mr-ctl workers' lists them", worker_name));
  }
  if (named.size() > 1) {
    const auto add_name = [](std::string* out, const Worker* w) { out->append(w->info.name()); };
    return Invalid("'{}' could be any of {}; name one", worker_name,
                   absl::StrJoin(named, ", ", add_name));
  }
  cluster_.roster.Drain(*named.front());
  cluster_.effects.Command(named.front()->stream).set_drain(true);
  Settle();
  return absl::OkStatus();
}

void Scheduler::Hear(StreamId stream, const pb::WorkerMessage& message, Millis now) {
  cluster_.now = now;
  Worker* worker = cluster_.roster.FindByStream(stream);
  if (worker != nullptr) {
    worker->heard_at = now;
    if (message.has_heartbeat()) return TakeHeartbeat(*worker, message.heartbeat());
    if (message.has_ended()) TakeEnd(*worker, message.ended());
    if (message.has_leave()) cluster_.roster.Drain(*worker);
  } else if (message.has_registration()) {
    Register(stream, message.registration());
  }
  Settle();
}

void Scheduler::HangUp(StreamId stream, Millis now) {
  cluster_.now = now;
  Worker* worker = cluster_.roster.FindByStream(stream);
  if (worker != nullptr) Remove(*worker, Parting::kHungUp, "its connection broke");
  Settle();
}

void Scheduler::EndChore(const std::string& job_id, absl::StatusOr<pb::Change> outcome,
                         Millis now) {
  cluster_.now = now;
  FindRun(job_id)->EndChore(std::move(outcome));
  Settle();
}

void Scheduler::Tick(Millis now) {
  cluster_.now = now;
  // While the master itself was held up it could hear nobody, so that time is not counted.
  const Millis held_up =
      std::max<Millis>(0, now - std::exchange(ticked_at_, now) - 2 * kTickInterval);
  const std::vector<Worker*> silent = cluster_.roster.Select([&](Worker& worker) {
    worker.heard_at = std::min(now, worker.heard_at + held_up);
    return now - worker.heard_at >= worker_timeout_;
  });
  for (Worker* worker : silent) {
    if (worker->stream != 0) cluster_.effects.hang_ups.push_back(worker->stream);
    Remove(*worker, Parting::kFellSilent,
           fmt::format("it was silent for {:g} s", worker_timeout_ / 1000.0));
  }
  cluster_.roster.Reinstate(now);
  Settle();
  for (Run* run : runs_) StartBackups(*run);
}

void Scheduler::Release(const std::string& job_id) {
  std::erase(runs_, FindRun(job_id));
  runs_by_id_.erase(job_id);
}

const Job* Scheduler::FindJob(const std::string& job_id) const {
  const auto found = runs_by_id_.find(job_id);
  return found == runs_by_id_.end() ? nullptr : &found->second.job();
}

std::vector<const Job*> Scheduler::Jobs() const {
  std::vector<const Job*> jobs;
  jobs.reserve(runs_.size());
  for (const Run* run : runs_) jobs.push_back(&run->job());
  return jobs;
}

Run* Scheduler::FindRun(const std::string& job_id) {
  const auto found = runs_by_id_.find(job_id);
  return found == runs_by_id_.end() ? nullptr : &found->second;
}

Run& Scheduler::AddRun(const std::string& job_id, const pb::Changes& history) {
  return *runs_.emplace_back(
      &runs_by_id_.try_emplace(job_id, cluster_, job_id, history).first->second);
}

void Scheduler::Settle() {
  for (Run* run : runs_) run->Advance();
  if (cluster_.roster.has_room()) FillSlots(cluster_, runs_);
  for (Worker* worker : cluster_.roster.Draining()) {
    if (IsNeeded(*worker)) continue;
    cluster_.effects.Command(worker->stream).set_dismiss(true);
    Remove(*worker, Parting::kDismissed, "");
    return Settle();
  }
}

}  // namespace millrace
