#include "master/scheduler/backups.h"

#include <algorithm>

#include "master/scheduler/placement.h"

namespace millrace {
namespace {

// A healthy machine has hiccups shorter than this.
constexpr Millis kLeastAge = 2000;
constexpr double kLeastSlowdown = 3;
// A task that is slow by nature would be just as slow in every copy.
constexpr int kMaxBackupsOfTask = 2;

// What a fresh attempt should take, going by the stage's done tasks.
double UsualTime(const Stage& stage, const Task& task) {
  const double mean_bytes = std::max(1.0, static_cast<double>(stage.done_bytes) / stage.done);
  const double mean_time = static_cast<double>(stage.done_ms) / stage.done;
  return mean_time * std::max(1.0, task.input_bytes / mean_bytes);
}

// The fraction moves a block of input at a time, so a slow attempt may show a high one for long.
// The longer it has stood still, the longer it is expected to.
double TimeLeft(const Attempt& attempt, Millis now) {
  const double fraction = attempt.progress.fraction();
  const double by_pace = fraction > 0 ? attempt.Duration(now) * (1 - fraction) / fraction : 0;
  return std::max(by_pace, static_cast<double>(now - attempt.advanced_at) / 2);
}

bool IsStraggler(const Job& job, const Attempt& attempt, Millis now) {
  const Stage& stage = job.stage(attempt.task.stage);
  const Task& task = job.task(attempt.task);
  if (attempt.Duration(now) < kLeastAge || stage.done == 0 || task.running > 1) return false;
  if (attempt.task.stage == pb::REDUCE && !job.stage(pb::MAP).complete()) return false;
  if (std::ranges::count(task.attempts, true, &Attempt::backup) >= kMaxBackupsOfTask) return false;
  const double usual = UsualTime(stage, task);
  const double left = TimeLeft(attempt, now);
  return left > usual && attempt.Duration(now) + left > kLeastSlowdown * usual;
}

Worker* PickWorker(Run& run, const Attempt& straggler) {
  const Job& job = run.job();
  for (Worker* worker : run.cluster().roster.WithRoom()) {
    if (worker != run.WorkerAt(straggler.site) && worker->CanRun(job.spec()) &&
        FaultsOn(job, job.task(straggler.task), *worker) == 0) {
      return worker;
    }
  }
  return nullptr;
}

}  // namespace

void StartBackups(Run& run) {
  Cluster& cluster = run.cluster();
  if (!run.open() || run.job().spec().no_backups() || !cluster.roster.has_room()) return;
  std::vector<const Attempt*> stragglers = run.Running(
      [&](const Attempt& attempt) { return IsStraggler(run.job(), attempt, cluster.now); });
  std::ranges::stable_sort(stragglers, std::greater(),
                           [&](const Attempt* attempt) { return TimeLeft(*attempt, cluster.now); });
  for (const Attempt* straggler : stragglers) {
    Worker* worker = PickWorker(run, *straggler);
    if (worker == nullptr) continue;
    run.Start(straggler->task, *worker);
    cluster.totals.set_backup_attempts(cluster.totals.backup_attempts() + 1);
  }
}

}  // namespace millrace
