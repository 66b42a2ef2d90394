#include "master/scheduler/job.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/counters.h"

namespace millrace {
namespace {

constexpr size_t kMaxNotes = 20;

// Wraps round, so that taking a job's own huge count back out is exact.
void AddCount(int64_t& total, int64_t count, int sign) {
  total = static_cast<uint64_t>(total) + static_cast<uint64_t>(count) * sign;
}

}  // namespace

std::string TaskName(TaskId task) {
  if (task.stage == pb::SAMPLE) return "the sampling task";
  return fmt::format("{} {}", task.stage == pb::MAP ? "map" : "reducer", task.index);
}

int64_t CounterOf(const pb::TaskResult& result, const char* name) {
  const auto found = result.counters().find(name);
  return found == result.counters().end() ? 0 : found->second;
}

Job::Job(std::string id, const pb::Changes& history) : id_(std::move(id)) {
  for (const pb::Change& change : history.changes()) Apply(change);
}

void Job::Update(TaskId id, const auto& change) {
  Tally(id, -1);
  change(stages_[id.stage].tasks[id.index]);
  Tally(id, +1);
}

void Job::Tally(TaskId id, int sign) {
  Stage& stage = stages_[id.stage];
  const Task& task = stage.tasks[id.index];
  if (task.waiting() && sign > 0) stage.waiting.insert(id.index);
  if (task.waiting() && sign < 0) stage.waiting.erase(id.index);
  if (!task.done()) return;
  stage.done += sign;
  stage.done_ms += sign * (task.winner->ended_at - task.winner->started_at);
  stage.done_bytes += sign * task.input_bytes;
  if (id.stage == pb::MAP && has_reducers()) sites_[task.winner->site].outputs += sign;
}

void Job::Apply(const pb::Change& change) {
  switch (change.kind_case()) {
    case pb::Change::kSubmitted:
      submitted_ = change.submitted();
      submitted_at_ = change.at_ms();
      break;
    case pb::Change::kPlanned:
      Plan(change.planned());
      break;
    case pb::Change::kSite:
      sites_by_boot_id_[change.site().boot_id()] = sites_.size();
      sites_.push_back(
          {change.site().boot_id(), change.site().name(), change.site().shuffle_url()});
      break;
    case pb::Change::kStarted:
      Start(change.started(), change.at_ms());
      break;
    case pb::Change::kEnded:
      End(change.ended(), change.at_ms());
      break;
    case pb::Change::kSiteDied:
      deaths_.push_back({change.site_died(), change.at_ms()});
      break;
    case pb::Change::kOutputsLost:
      LoseOutputs(change.outputs_lost());
      break;
    case pb::Change::kOutputsFound:
      for (const uint32_t index : change.outputs_found().indexes()) {
        Update({pb::MAP, index}, [](Task& task) { task.output_lost = false; });
      }
      break;
    case pb::Change::kReducersRestarted:
      RestartReducers();
      break;
    case pb::Change::kConcluded:
      Conclude(change.concluded());
      break;
    case pb::Change::kBadRecords:
      bad_records_receipt_ = change.bad_records();
      break;
    case pb::Change::kFinished:
      finished_at_ = change.at_ms();
      break;
    case pb::Change::KIND_NOT_SET:
      break;
  }
}

void Job::Plan(const pb::Change::Planned& plan) {
  plan_ = plan;
  AddNotes(plan.notes());
  stages_[pb::SAMPLE].tasks.resize(plan.sampled() ? 1 : 0);
  stages_[pb::MAP].tasks.resize(plan.splits_size());
  stages_[pb::REDUCE].tasks.resize(plan.spec().reducers());
  for (int index = 0; index < plan.splits_size(); ++index) {
    for (const pb::Piece& piece : plan.splits(index).pieces()) {
      stages_[pb::MAP].tasks[index].input_bytes += piece.length();
    }
  }
  for (Stage& stage : stages_) {
    for (uint32_t index = 0; index < stage.tasks.size(); ++index) stage.waiting.insert(index);
  }
}

void Job::Start(const pb::Change::Started& started, Millis at) {
  Attempt& attempt = attempts_.emplace_back();
  attempt.id = started.attempt_id();
  attempt.task = {started.stage(), started.index()};
  attempt.site = started.site();
  attempt.slot = started.slot();
  attempt.started_at = attempt.advanced_at = at;
  attempt.locations_version = locations_version_;
  attempt.progress.set_phase(started.stage() == pb::REDUCE ? pb::SHUFFLING : pb::MAPPING);
  attempts_by_id_[attempt.id] = running_[attempt.id] = &attempt;
  Update(attempt.task, [&](Task& task) {
    attempt.number = task.attempts.size();
    attempt.backup = task.running++ > 0;
    task.attempts.push_back(&attempt);
  });

  Stage& stage = stages_[started.stage()];
  if (stage.attempts++ == 0) stage.started_at = at;
  stage.backup_attempts += attempt.backup;
}

void Job::End(const pb::Change::Ended& ended, Millis at) {
  Attempt& attempt = *running_.extract(ended.attempt_id()).mapped();
  attempt.state = ended.state();
  attempt.ended_at = at;
  attempt.error = ended.result().failure().message();
  attempt.log_tail = ended.log_tail();
  slot_time_ += attempt.Duration(at);
  log_bytes_ += attempt.log_tail.size();
  dropped_logs_ += ended.log_dropped();

  Stage& stage = stages_[attempt.task.stage];
  stage.failed_attempts += attempt.state == pb::AttemptStatus::FAILED;
  stage.lost_attempts += attempt.state == pb::AttemptStatus::LOST;
  Update(attempt.task, [&](Task& task) {
    --task.running;
    task.failures += attempt.state == pb::AttemptStatus::FAILED;
    task.losses += ended.with_worker();
  });
  if (attempt.state != pb::AttemptStatus::SUCCEEDED) return;

  attempt.first_phase_ms = ended.result().first_phase_ms();
  stage.last_success_at = at;
  locations_version_ += attempt.task.stage == pb::MAP;
  SetWinner(attempt.task, &attempt, ended.result());
  AddNotes(ended.result().notes());
}

void Job::SetWinner(TaskId id, Attempt* winner, const pb::TaskResult& result) {
  const auto count = [&](const pb::TaskResult& counted, int sign) {
    if (id.stage == pb::SAMPLE) return;  // The maps read the same records again.
    for (const auto& [name, value] : counted.counters()) AddCount(counters_[name], value, sign);
    bad_records_ += sign * counted.bad_records_size();
  };
  Update(id, [&](Task& task) {
    count(task.result, -1);
    count(result, +1);
    task.winner = winner;
    task.result = result;
    task.output_lost = false;
    task.located_since = locations_version_;
    if (id.stage == pb::REDUCE) task.input_bytes = CounterOf(result, counters::kReduceInputBytes);
  });
}

void Job::LoseOutputs(const pb::Change::Maps& maps) {
  for (const uint32_t index : maps.indexes()) {
    Update({pb::MAP, index}, [&](Task& task) {
      task.output_lost = true;
      if (maps.fault().empty()) return;
      ++task.losses;
      task.winner->unreadable = true;
      task.winner->error = maps.fault();
    });
  }
}

void Job::RestartReducers() {
  ++reduce_restarts_;
  for (uint32_t index = 0; index < stages_[pb::REDUCE].tasks.size(); ++index) {
    SetWinner({pb::REDUCE, index}, nullptr, {});
  }
}

void Job::Conclude(const pb::Change::Concluded& conclusion) {
  conclusion_ = conclusion;
  if (conclusion.state() != pb::JobStatus::SUCCEEDED) return;
  // Outputs that were lost after every reducer had read them are not missed.
  while (!stages_[pb::MAP].waiting.empty()) {
    Update({pb::MAP, *stages_[pb::MAP].waiting.begin()},
           [](Task& task) { task.output_lost = false; });
  }
}

void Job::AddNotes(const google::protobuf::RepeatedPtrField<std::string>& notes) {
  for (const std::string& note : notes) {
    if (notes_.size() < kMaxNotes && std::ranges::count(notes_, note) == 0) notes_.push_back(note);
  }
}

void Job::NoteProgress(uint64_t attempt_id, const pb::Progress& progress, Millis now) {
  const auto found = running_.find(attempt_id);
  if (found == running_.end()) return;
  Attempt& attempt = *found->second;
  const float fraction = progress.fraction() > 0 ? std::min(progress.fraction(), 1.0F) : 0;
  if (fraction != attempt.progress.fraction()) attempt.advanced_at = now;
  attempt.progress = progress;
  attempt.progress.set_fraction(fraction);
  const bool second_phase = progress.phase() == pb::SORTING || progress.phase() == pb::REDUCING;
  if (second_phase && attempt.first_phase_ms == 0) attempt.first_phase_ms = attempt.Duration(now);
}

std::optional<pb::Stage> Job::StageToRun() const {
  if (conclusion_) return std::nullopt;
  if (has_reducers() && stages_[pb::REDUCE].waiting.empty()) return std::nullopt;
  for (const pb::Stage stage : {pb::SAMPLE, pb::MAP, pb::REDUCE}) {
    if (!stages_[stage].waiting.empty()) return stage;
    if (!stages_[stage].complete()) break;
  }
  return std::nullopt;
}

const Attempt* Job::FindAttempt(uint64_t id) const {
  const auto found = attempts_by_id_.find(id);
  return found == attempts_by_id_.end() ? nullptr : found->second;
}

std::optional<uint32_t> Job::FindSite(const std::string& boot_id) const {
  const auto found = sites_by_boot_id_.find(boot_id);
  return found == sites_by_boot_id_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace millrace
