#include "tests/simulation/simulated_master.h"

#include <algorithm>

namespace millrace::simulation {
namespace {

constexpr Millis kWorkerTimeout = 8000;

}  // namespace

void SimulatedMaster::Later(Millis delay, std::function<void()> event) {
  world_.After(delay, [this, incarnation = incarnation_, event = std::move(event)] {
    if (up() && incarnation == incarnation_) event();
  });
}

void SimulatedMaster::Start() {
  scheduler_.emplace(++incarnation_, kWorkerTimeout, world_.now());
  woken_ = false;
  synced_ = journal_.size();
  Recover();
  Tick();
}

void SimulatedMaster::Recover() {
  std::map<std::string, pb::Changes> histories;
  for (const Transaction& transaction : journal_) {
    for (const auto& [job_id, changes] : transaction) histories[job_id].MergeFrom(changes);
  }
  finished_.clear();
  for (const auto& [job_id, history] : histories) {
    if (history.changes().rbegin()->has_finished()) {
      finished_.insert(job_id);
    } else {
      scheduler_->Recover(job_id, history);
    }
  }
  for (const auto& [job_id, script] : referee_.scripts) {
    Require(!script.acknowledged || histories.contains(job_id), "an accepted job is not forgotten");
  }
}

void SimulatedMaster::Crash(bool power_lost) {
  scheduler_.reset();
  for (const auto& [id, wire] : std::exchange(wires_, {})) {
    Cut(wire, 0, world_.Between(0, power_lost ? 12'000 : 10));
  }
  if (!power_lost || synced_ == journal_.size()) return;
  journal_.resize(world_.Between(synced_, journal_.size() - 1));
  world_.Probe("the journal loses its tail");
}

bool SimulatedMaster::at_rest() const { return up() && !woken_ && scheduler_->Jobs().empty(); }

std::shared_ptr<Wire> SimulatedMaster::Connect() {
  if (!up()) return nullptr;
  ++last_stream_;
  return wires_[last_stream_] = std::make_shared<Wire>(Wire{.id = last_stream_});
}

void SimulatedMaster::Send(const std::shared_ptr<Wire>& wire, pb::WorkerMessage message) {
  Cross(world_, wire, wire->last_up_at, [this, id = wire->id, message = std::move(message)] {
    if (message.has_ended() && !message.ended().result().has_failure()) {
      const auto runs_it = [&](const Job* job) {
        return job->running().contains(message.ended().attempt_id());
      };
      if (std::ranges::none_of(scheduler_->Jobs(), runs_it))
        world_.Probe("a stale success arrives");
    }
    scheduler_->Hear(id, message, world_.now());
    Wake();
  });
}

void SimulatedMaster::Cut(const std::shared_ptr<Wire>& wire, Millis master_delay,
                          Millis worker_delay) {
  if (std::exchange(wire->cut, true)) return;
  world_.After(worker_delay, wire->worker_notices_cut);
  Later(master_delay, [this, id = wire->id] {
    wires_.erase(id);
    scheduler_->HangUp(id, world_.now());
    Wake();
  });
}

void SimulatedMaster::Submit(const std::string& job_id) {
  Script& script = referee_.scripts.at(job_id);
  if (up() && (HasFinished(job_id) || scheduler_->FindJob(job_id) != nullptr) && !woken_) {
    synced_ = journal_.size();
    script.acknowledged = true;
    return;
  }
  if (up() && !HasFinished(job_id)) {
    pb::Change::Submitted submitted;
    submitted.mutable_spec()->set_job("job");
    submitted.mutable_spec()->set_output(job_id);
    Require(scheduler_->Submit(job_id, submitted, world_.now()).ok(), "a job is accepted");
    Wake();
  }
  world_.After(world_.Between(1, 300), [this, job_id] { Submit(job_id); });
}

void SimulatedMaster::Kill(const std::string& job_id) {
  referee_.scripts.at(job_id).killed = true;
  scheduler_->Kill(job_id, world_.now());
  Wake();
}

void SimulatedMaster::Drain(const std::string& worker_name) {
  scheduler_->Drain(worker_name, world_.now()).IgnoreError();  // It may be away.
  Wake();
}

void SimulatedMaster::Tick() {
  scheduler_->Tick(world_.now());
  Wake();
  Later(Scheduler::kTickInterval, [this] { Tick(); });
}

void SimulatedMaster::Wake() {
  if (!scheduler_->has_effects() || std::exchange(woken_, true)) return;
  Later(world_.Between(0, world_.OneIn(20) ? 200 : 2), [this] {
    woken_ = false;
    Perform(scheduler_->TakeEffects());
  });
}

void SimulatedMaster::Perform(const Effects& effects) {
  if (!effects.changes.empty()) journal_.push_back(effects.changes);
  for (const auto& [job_id, changes] : effects.changes) {
    referee_.Observe(*scheduler_->FindJob(job_id), changes);
  }
  for (const Effects::Message& message : effects.messages) {
    if (!wires_.contains(message.stream)) continue;
    const std::shared_ptr<Wire> wire = wires_[message.stream];
    Cross(world_, wire, wire->last_down_at, [wire, message] { wire->to_worker(*message.content); });
  }
  for (const StreamId id : effects.hang_ups) {
    if (wires_.contains(id)) Cut(wires_[id], 0, world_.Between(0, 50));
  }
  for (const Chore& chore : effects.chores) StartChore(chore);
  for (const std::string& job_id : effects.finished_jobs) {
    referee_.CheckFinished(*scheduler_->FindJob(job_id));
    finished_.insert(job_id);
    scheduler_->Release(job_id);
  }
  for (const std::string& line : effects.news) {
    if (world_.traced()) world_.Trace(line);
    if (line.find("aside") != std::string::npos) world_.Probe("a worker is set aside");
    if (line.find("silent") != std::string::npos) world_.Probe("a worker falls silent");
    if (line.find("drained") != std::string::npos) world_.Probe("a worker is drained");
    if (line.find("restarted") != std::string::npos) world_.Probe("an expected worker is replaced");
  }
}

// A crash may come before the work, or between the work and its answer.
void SimulatedMaster::StartChore(const Chore& chore) {
  Later(world_.Between(0, 300), [this, chore] {
    if (chore.kind == Chore::Kind::kCommit || chore.kind == Chore::Kind::kAbort) {
      synced_ = journal_.size();
    }
    Later(world_.Between(0, 300), [this, job_id = chore.job_id, outcome = referee_.Do(chore)] {
      scheduler_->EndChore(job_id, outcome, world_.now());
      Wake();
    });
  });
}

}  // namespace millrace::simulation
