#include "master/report/symptoms.h"

#include <algorithm>
#include <set>

#include "common/counters.h"
#include "master/report/task_report.h"

namespace millrace {
namespace {

void AddCluster(const Scheduler& scheduler, const Job& job, pb::Symptoms& symptoms) {
  const Roster& roster = scheduler.roster();
  symptoms.set_live_workers(roster.connected());
  symptoms.set_usable_slots(roster.SlotsFor(job.spec()));
  symptoms.set_other_jobs(std::ranges::count_if(scheduler.Jobs(), [&](const Job* other) {
    return other != &job && !other->running().empty();
  }));
  for (const auto& [boot_id, worker] : roster.all()) {
    if (worker.set_aside_until != 0) symptoms.add_set_aside_workers(worker.info.name());
  }
}

void AddSkew(const Stage& reducers, pb::Symptoms& symptoms) {
  std::vector<const Task*> done;
  for (const Task& task : reducers.tasks) {
    if (task.done()) done.push_back(&task);
  }
  if (done.size() < 2) return;
  std::ranges::sort(done, {}, &Task::input_bytes);
  const Task& largest = *done.back();
  pb::Symptoms::Skew& skew = *symptoms.mutable_skew();
  skew.set_partition(largest.winner->task.index);
  skew.set_bytes(largest.input_bytes);
  skew.set_median_bytes(done[(done.size() - 1) / 2]->input_bytes);
  skew.set_records(CounterOf(largest.result, counters::kReduceInputRecords));
  skew.set_hottest_key(largest.result.hottest_key());
  skew.set_hottest_key_records(largest.result.hottest_key_records());
}

// Unfinished and outrun attempts count for as far as they got: a slow worker may have no others.
void AddSlowWorker(const Job& job, Millis now, pb::Symptoms& symptoms) {
  struct Pace {
    uint32_t site = 0;
    uint32_t attempts = 0;
    double time = 0;
    double bytes = 0;
  };
  std::vector<Pace> paces(job.sites().size());
  for (const Attempt& attempt : job.attempts()) {
    const bool whole = attempt.state == pb::AttemptStatus::SUCCEEDED;
    const bool partial = attempt.running() || attempt.state == pb::AttemptStatus::KILLED;
    const double fraction = whole ? 1 : partial ? attempt.progress.fraction() : 0;
    if (attempt.task.stage != pb::MAP || fraction == 0) continue;
    Pace& pace = paces[attempt.site];
    pace.site = attempt.site;
    ++pace.attempts;
    pace.time += std::max<Millis>(1, attempt.Duration(now));
    pace.bytes += fraction * job.task(attempt.task).input_bytes;
  }
  std::erase_if(paces, [](const Pace& pace) { return pace.bytes == 0; });
  if (paces.size() < 2) return;
  const auto time_per_byte = [](const Pace& pace) { return pace.time / pace.bytes; };
  std::ranges::sort(paces, {}, time_per_byte);
  pb::Symptoms::SlowWorker& slow = *symptoms.mutable_slow_worker();
  slow.set_name(job.sites()[paces.back().site].name);
  slow.set_slowdown(time_per_byte(paces.back()) / time_per_byte(paces[(paces.size() - 1) / 2]));
  slow.set_attempts(paces.back().attempts);
}

void AddAttempts(const Job& job, pb::Symptoms& symptoms) {
  if (!job.running().empty()) {
    *symptoms.mutable_oldest_attempt() = ReportAttempt(job, *job.running().begin()->second);
  }
  // While a failed job's staging is being removed, its last attempt is not about to be tried again.
  if (job.conclusion() && job.conclusion()->state() == pb::JobStatus::FAILED) return;
  const Attempt* last_failed = nullptr;
  for (const Attempt& attempt : job.attempts()) {
    if (attempt.state == pb::AttemptStatus::FAILED) last_failed = &attempt;
  }
  if (last_failed) *symptoms.mutable_last_failed_attempt() = ReportAttempt(job, *last_failed);
}

}  // namespace

pb::Symptoms ReportSymptoms(const Scheduler& scheduler, const Job& job, Millis now) {
  pb::Symptoms symptoms;
  AddCluster(scheduler, job, symptoms);
  std::set<std::string> lost;
  for (const Job::Death& death : job.deaths()) lost.insert(job.sites()[death.site].name);
  symptoms.mutable_lost_workers()->Add(lost.begin(), lost.end());
  AddSkew(job.stage(pb::REDUCE), symptoms);
  AddSlowWorker(job, now, symptoms);
  if (job.plan().has_largest_uncut_file()) {
    *symptoms.mutable_largest_uncut_file() = job.plan().largest_uncut_file();
  }
  AddAttempts(job, symptoms);
  symptoms.set_reduce_restarts(job.reduce_restarts());
  return symptoms;
}

}  // namespace millrace
