#include "tests/unit/master/story.h"

#include "master/report/job_report.h"

namespace millrace {

void Story::Join(const std::string& worker, int slots) {
  FakeWorker& fake = workers_[worker];
  fake.stream = ++last_stream_;
  fake.frozen = false;
  pb::WorkerMessage message;
  pb::Register& registration = *message.mutable_registration();
  pb::WorkerInfo& info = *registration.mutable_worker();
  info.set_boot_id(worker);
  info.set_name(worker);
  info.set_host(worker);
  info.set_shuffle_url("http://" + worker);
  info.set_slots(slots);
  info.add_jobs()->set_name("installed");
  for (const auto& [name, id] : fake.running) registration.add_running(id);
  for (const auto& [job, outputs] : fake.outputs) {
    pb::Register::Held& held = *registration.add_held();
    held.set_job_id(job);
    held.mutable_map_outputs()->Add(outputs.begin(), outputs.end());
  }
  Say(worker, message);
}

void Story::Die(const std::string& worker) {
  scheduler_->HangUp(workers_.extract(worker).mapped().stream, now_);
  Perform();
}

void Story::Say(const std::string& worker, const pb::WorkerMessage& message) {
  scheduler_->Hear(workers_.at(worker).stream, message, now_);
  Perform();
}

pb::Change::Planned Story::PlanOf(int maps, int reducers) {
  pb::Change::Planned plan;
  plan.mutable_spec()->set_job("installed");
  plan.mutable_spec()->set_reducers(reducers);
  plan.mutable_spec()->set_max_attempts(3);
  for (int map = 0; map < maps; ++map) plan.add_splits()->add_pieces()->set_length(100);
  return plan;
}

void Story::Submit(const std::string& job, const pb::Change::Planned& plan) {
  plans_[job] = plan;
  plans_[job].mutable_spec()->set_output("/" + job);
  pb::Change::Submitted submitted;
  *submitted.mutable_spec() = plans_[job].spec();
  ASSERT_EQ(scheduler_->Submit(job, submitted, now_), absl::OkStatus());
  Perform();
}

std::string Story::WorkerOf(const std::string& attempt) {
  return attempt.substr(attempt.rfind(' ') + 1);
}

void Story::End(const std::string& attempt, const pb::TaskResult& result, const std::string& log) {
  FakeWorker& fake = workers_.at(WorkerOf(attempt));
  ASSERT_TRUE(fake.running.contains(attempt)) << attempt << testing::PrintToString(Running());
  const uint64_t id = fake.running.extract(attempt).mapped();
  if (!result.has_failure()) fake.outputs[attempt.substr(0, attempt.find(' '))].push_back(id);
  pb::WorkerMessage message;
  message.mutable_ended()->set_attempt_id(id);
  message.mutable_ended()->set_log_tail(log);
  *message.mutable_ended()->mutable_result() = result;
  if (!result.has_failure())
    message.mutable_ended()->mutable_result()->add_receipts()->set_name(attempt);
  Say(WorkerOf(attempt), message);
}

void Story::Crash(const std::string& attempt, pb::Failure::Kind kind) {
  pb::TaskResult result;
  result.mutable_failure()->set_kind(kind);
  result.mutable_failure()->set_message("it broke");
  End(attempt, result, "last words");
}

void Story::MissMap(const std::string& attempt, uint32_t map) {
  pb::TaskResult result;
  result.mutable_failure()->set_kind(pb::Failure::MAP_LOST);
  result.mutable_failure()->set_message("no answer");
  result.mutable_failure()->add_lost_maps(map);
  End(attempt, result);
}

void Story::EndAll() {
  while (!Running().empty()) End(Running().front());
}

void Story::ReportProgress(const std::string& attempt, float fraction) {
  pb::WorkerMessage message;
  pb::Heartbeat::Running& running = *message.mutable_heartbeat()->add_running();
  running.set_attempt_id(workers_.at(WorkerOf(attempt)).running.at(attempt));
  running.mutable_progress()->set_fraction(fraction);
  Say(WorkerOf(attempt), message);
}

void Story::Pass(Millis duration) {
  pb::WorkerMessage beat;
  beat.mutable_heartbeat();
  for (const Millis end = now_ + duration; now_ < end;) {
    now_ = std::min(end, now_ + Scheduler::kTickInterval);
    for (const auto& [name, fake] : workers_) {
      if (!fake.frozen) scheduler_->Hear(fake.stream, beat, now_);
    }
    scheduler_->Tick(now_);
    Perform();
  }
}

void Story::RestartMaster() {
  scheduler_.emplace(++incarnation_, 8000, now_);
  for (const auto& [job, history] : journal_) scheduler_->Recover(job, history);
  Perform();
}

void Story::Perform() {
  while (scheduler_->has_effects()) {
    const Effects effects = scheduler_->TakeEffects();
    for (const auto& [job, changes] : effects.changes) journal_[job].MergeFrom(changes);
    for (const auto& [stream, message] : effects.messages) Deliver(stream, message->commands(0));
    for (const Chore& chore : effects.chores) {
      chores_.push_back(chore);
      absl::StatusOr<pb::Change> outcome = pb::Change();
      if (chore.kind == Chore::Kind::kPlan) *outcome->mutable_planned() = plans_.at(chore.job_id);
      if (chore.kind == Chore::Kind::kListBadRecords)
        outcome->mutable_bad_records()->set_name("bad");
      if (chore.kind == Chore::Kind::kCommit && !commit_outcome_.ok()) outcome = commit_outcome_;
      scheduler_->EndChore(chore.job_id, outcome, now_);
    }
  }
}

void Story::Deliver(StreamId stream, const pb::Command& command) {
  for (auto& [name, fake] : workers_) {
    if (fake.stream != stream) continue;
    fake.commands.push_back(command);
    if (command.has_kill_attempt()) fake.killed.insert(command.kill_attempt());
    if (!command.has_assign()) continue;
    const pb::Assign& assign = command.assign();
    const char stage = std::string_view("smr")[assign.stage()];
    fake.running[fmt::format("{} {}{} on {}", assign.job_id(), stage, assign.index(), name)] =
        assign.attempt_id();
  }
}

Story::Names Story::Running() const {
  Names names;
  for (const auto& [worker, fake] : workers_) {
    for (const auto& [name, id] : fake.running) {
      if (!fake.killed.contains(id) && !fake.frozen) names.push_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

pb::JobStatus Story::Status(const std::string& job) const {
  return ReportJob(*scheduler_, *scheduler_->FindJob(job), now_);
}

pb::WorkerStatus Story::WorkerStatus(const std::string& worker) const {
  const pb::ClusterStatus cluster = ReportCluster(*scheduler_, now_);
  return *std::ranges::find(cluster.workers(), worker, &pb::WorkerStatus::name);
}

std::vector<pb::Command> Story::Told(const std::string& worker, pb::Command::KindCase kind) const {
  std::vector<pb::Command> told = workers_.at(worker).commands;
  std::erase_if(told, [&](const pb::Command& command) { return command.kind_case() != kind; });
  return told;
}

}  // namespace millrace
