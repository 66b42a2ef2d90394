#include "master/report/task_report.h"

#include <algorithm>
#include <map>

namespace millrace {
namespace {

constexpr int kPiecesShown = 10;
constexpr size_t kMaxLanes = 256;
// Roughly, over all lanes.
constexpr size_t kMaxBars = 4000;

pb::TaskStatus::State StateOf(const Job& job, const Task& task) {
  const uint64_t blamed = job.conclusion() ? job.conclusion()->failure().attempt().id() : 0;
  if (std::ranges::count(task.attempts, blamed, &Attempt::id) > 0) return pb::TaskStatus::FAILED;
  if (task.done()) return pb::TaskStatus::DONE;
  return task.running > 0 ? pb::TaskStatus::RUNNING : pb::TaskStatus::WAITING;
}

bool Passes(const Task& task, pb::TaskQuery::Filter filter) {
  switch (filter) {
    case pb::TaskQuery::RUNNING:
      return task.running > 0;
    case pb::TaskQuery::TROUBLED:
      return task.attempts.size() > 1 || task.failures > 0 || task.losses > 0 ||
             (!task.attempts.empty() && task.attempts[0]->state == pb::AttemptStatus::LOST);
    case pb::TaskQuery::SLOWEST:
      return !task.attempts.empty();
    default:
      return true;
  }
}

bool Uneventful(const Attempt& attempt) {
  return attempt.state == pb::AttemptStatus::SUCCEEDED && !attempt.backup;
}

// Uneventful neighbours of one stage share a bar, as long as it stays under `grain`.
void AddBars(const Job& job, const std::vector<const Attempt*>& attempts, Millis grain,
             pb::Timeline::Lane& lane) {
  const Attempt* first = nullptr;
  for (const Attempt* attempt : attempts) {
    if (first != nullptr && Uneventful(*first) && Uneventful(*attempt) &&
        first->task.stage == attempt->task.stage && attempt->ended_at - first->started_at < grain) {
      pb::Timeline::Bar& bar = *lane.mutable_bars()->rbegin();
      bar.set_count(bar.count() + 1);
      bar.mutable_attempt()->set_ended_at_ms(attempt->ended_at);
      bar.mutable_attempt()->set_first_phase_ms(bar.attempt().first_phase_ms() +
                                                attempt->first_phase_ms);
      continue;
    }
    first = attempt;
    pb::Timeline::Bar& bar = *lane.add_bars();
    bar.set_count(1);
    *bar.mutable_attempt() = ReportAttempt(job, *attempt);
  }
}

}  // namespace

uint32_t PageSize(uint32_t limit) { return limit == 0 ? 50 : std::min(limit, 1000U); }

pb::AttemptStatus ReportAttempt(const Job& job, const Attempt& attempt) {
  pb::AttemptStatus status;
  status.set_id(attempt.id);
  status.set_stage(attempt.task.stage);
  status.set_index(attempt.task.index);
  status.set_number(attempt.number);
  status.set_state(attempt.state);
  status.set_worker(job.sites()[attempt.site].name);
  status.set_slot(attempt.slot);
  status.set_backup(attempt.backup);
  status.set_started_at_ms(attempt.started_at);
  status.set_ended_at_ms(attempt.ended_at);
  status.set_first_phase_ms(attempt.first_phase_ms);
  if (attempt.running()) *status.mutable_progress() = attempt.progress;
  status.set_error(attempt.error);
  status.set_has_log(!attempt.log_tail.empty());
  return status;
}

pb::TaskStatus ReportTask(const Job& job, TaskId id) {
  const Task& task = job.task(id);
  pb::TaskStatus status;
  status.set_stage(id.stage);
  status.set_index(id.index);
  status.set_state(StateOf(job, task));
  for (const Attempt* attempt : task.attempts)
    *status.add_attempts() = ReportAttempt(job, *attempt);
  status.set_input_bytes(task.input_bytes);
  if (id.stage == pb::MAP) {
    const auto& pieces = job.plan().splits(id.index).pieces();
    status.set_piece_count(pieces.size());
    status.mutable_pieces()->Add(pieces.begin(),
                                 pieces.begin() + std::min(pieces.size(), kPiecesShown));
  }
  return status;
}

pb::TaskList ReportTasks(const Job& job, const pb::TaskQuery& query, Millis now) {
  std::vector<std::pair<Millis, TaskId>> chosen;
  for (const pb::Stage stage : {pb::SAMPLE, pb::MAP, pb::REDUCE}) {
    if (query.has_stage() && query.stage() != stage) continue;
    for (uint32_t index = 0; index < job.stage(stage).tasks.size(); ++index) {
      const Task& task = job.task({stage, index});
      if (!Passes(task, query.filter())) continue;
      Millis longest = 0;
      for (const Attempt* attempt : task.attempts)
        longest = std::max(longest, attempt->Duration(now));
      chosen.emplace_back(longest, TaskId{stage, index});
    }
  }
  if (query.filter() == pb::TaskQuery::SLOWEST) {
    std::ranges::stable_sort(chosen, std::greater(), [](const auto& task) { return task.first; });
  }
  pb::TaskList list;
  list.set_total(chosen.size());
  const size_t end = std::min(chosen.size(), size_t{query.offset()} + PageSize(query.limit()));
  for (size_t i = query.offset(); i < end; ++i)
    *list.add_tasks() = ReportTask(job, chosen[i].second);
  return list;
}

pb::Timeline ReportTimeline(const Job& job, Millis now) {
  std::map<std::pair<std::string_view, uint32_t>, std::vector<const Attempt*>> lanes;
  for (const Attempt& attempt : job.attempts()) {
    lanes[{job.sites()[attempt.site].name, attempt.slot}].push_back(&attempt);
  }
  const size_t shown = std::min(lanes.size(), kMaxLanes);
  const Millis span = (job.finished() ? job.finished_at() : now) - job.submitted_at();
  const Millis grain = job.attempts().size() <= kMaxBars ? 0 : 1 + 2 * span * shown / kMaxBars;

  pb::Timeline timeline;
  timeline.set_hidden_lanes(lanes.size() - shown);
  for (const auto& [slot, attempts] : lanes) {
    if (std::cmp_equal(timeline.lanes_size(), shown)) break;
    pb::Timeline::Lane& lane = *timeline.add_lanes();
    lane.set_worker(std::string(slot.first));
    lane.set_slot(slot.second);
    AddBars(job, attempts, grain, lane);
  }
  for (const Job::Death& death : job.deaths()) {
    pb::Timeline::Death& shown_death = *timeline.add_deaths();
    shown_death.set_worker(job.sites()[death.site].name);
    shown_death.set_at_ms(death.at);
  }
  return timeline;
}

pb::LogList ReportLogs(const Job& job, const pb::LogQuery& query) {
  pb::LogList list;
  list.set_dropped(job.dropped_logs());
  for (const Attempt& attempt : job.attempts()) {
    if (attempt.log_tail.empty()) continue;
    if (query.attempt_id() != 0 && query.attempt_id() != attempt.id) continue;
    pb::LogList::Log& log = *list.add_logs();
    *log.mutable_attempt() = ReportAttempt(job, attempt);
    log.set_tail(attempt.log_tail);
  }
  return list;
}

}  // namespace millrace
