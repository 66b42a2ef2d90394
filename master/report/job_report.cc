#include "master/report/job_report.h"

#include <algorithm>

#include "common/counters.h"
#include "master/report/symptoms.h"
#include "master/report/task_report.h"
#include "master/web/diagnosis.h"

namespace millrace {
namespace {

pb::JobStatus::State StateOf(const Job& job) {
  if (job.finished()) return job.conclusion()->state();
  if (job.conclusion() && job.conclusion()->state() == pb::JobStatus::SUCCEEDED) {
    return pb::JobStatus::COMMITTING;
  }
  return job.attempts().empty() ? pb::JobStatus::WAITING : pb::JobStatus::RUNNING;
}

pb::Quantiles TaskTimes(const Stage& stage) {
  std::vector<Millis> times;
  for (const Task& task : stage.tasks) {
    if (task.done()) times.push_back(task.winner->ended_at - task.winner->started_at);
  }
  std::ranges::sort(times);
  const auto at = [&](size_t percent) { return times[((times.size() - 1) * percent + 50) / 100]; };
  pb::Quantiles quantiles;
  quantiles.set_min(at(0));
  quantiles.set_p25(at(25));
  quantiles.set_median(at(50));
  quantiles.set_p75(at(75));
  quantiles.set_p95(at(95));
  quantiles.set_max(at(100));
  return quantiles;
}

void SetFractions(const Job& job, const Stage& stage, pb::StageStatus& status) {
  double work = stage.done;
  double fetching = stage.done;
  for (const auto& [id, attempt] : job.running()) {
    if (attempt->task.stage != status.stage()) continue;
    const double share = 1.0 / job.task(attempt->task).running;
    const pb::Progress& progress = attempt->progress;
    work += share * progress.fraction();
    // Fetching is taken to be the first half of a reducer's work.
    fetching +=
        share * (progress.phase() == pb::REDUCING ? 1 : std::min(1.0F, 2 * progress.fraction()));
  }
  status.set_fraction(work / stage.tasks.size());
  if (status.stage() == pb::REDUCE) status.set_shuffle_fraction(fetching / stage.tasks.size());
}

pb::StageStatus ReportStage(const Job& job, pb::Stage which) {
  const Stage& stage = job.stage(which);
  pb::StageStatus status;
  status.set_stage(which);
  status.set_tasks(stage.tasks.size());
  status.set_running(stage.running());
  status.set_done(stage.done);
  SetFractions(job, stage, status);
  status.set_attempts(stage.attempts);
  status.set_failed_attempts(stage.failed_attempts);
  status.set_lost_attempts(stage.lost_attempts);
  status.set_backup_attempts(stage.backup_attempts);
  status.set_started_at_ms(stage.started_at);
  if (stage.complete()) status.set_ended_at_ms(stage.last_success_at);
  if (stage.done > 0) *status.mutable_task_ms() = TaskTimes(stage);
  return status;
}

// Map output for each byte of input, up to 1, which is also the guess until a map has finished.
double ShuffledShare(const pb::JobStatus& status) {
  const double read = Counter(status, counters::kMapInputBytes);
  return read == 0 ? 1 : std::min(1.0, Counter(status, counters::kMapOutputBytes) / read);
}

void AddProgress(const Job& job, pb::JobStatus& status) {
  const double weights[] = {0.02, 0.6, 0.02 + 0.38 * ShuffledShare(status)};  // By stage.
  double done = 0;
  double all = 0;
  for (const pb::Stage stage : {pb::SAMPLE, pb::MAP, pb::REDUCE}) {
    if (job.stage(stage).tasks.empty()) continue;
    done += weights[stage] * (*status.add_stages() = ReportStage(job, stage)).fraction();
    all += weights[stage];
  }
  if (job.attempts().empty()) return;
  status.set_started_at_ms(job.attempts().front().started_at);
  status.set_fraction(done / all);
  const Millis elapsed = status.now_ms() - status.started_at_ms();
  if (status.state() == pb::JobStatus::RUNNING && status.fraction() > 0.01 && elapsed >= 1000) {
    status.set_remaining_ms(elapsed * std::max(0.0, all - done) / done);
  }
}

pb::JobFailure ReportFailure(const Job& job) {
  pb::JobFailure failure = job.conclusion()->failure();
  if (const Attempt* attempt = job.FindAttempt(failure.attempt().id())) {
    *failure.mutable_attempt() = ReportAttempt(job, *attempt);
    failure.set_log_tail(attempt->log_tail);
    *failure.mutable_pieces() = ReportTask(job, attempt->task).pieces();
  }
  return failure;
}

}  // namespace

pb::JobStatus ReportJob(const Scheduler& scheduler, const Job& job, Millis now) {
  pb::JobStatus status;
  status.set_id(job.id());
  status.set_job(job.spec().job());
  status.set_label(job.spec().label());
  status.set_output(job.spec().output());
  status.set_state(StateOf(job));
  status.set_submitted_at_ms(job.submitted_at());
  status.set_ended_at_ms(job.finished_at());
  status.set_now_ms(now);
  status.set_input_bytes(job.plan().input_bytes());
  status.set_input_files(job.plan().input_files());
  status.mutable_counters()->insert(job.counters().begin(), job.counters().end());
  AddProgress(job, status);

  *status.mutable_spec() = job.spec();
  status.mutable_notes()->Add(job.notes().begin(), job.notes().end());
  if (status.state() == pb::JobStatus::FAILED) *status.mutable_failure() = ReportFailure(job);
  *status.mutable_symptoms() = ReportSymptoms(scheduler, job, now);
  for (const Task& task : job.stage(pb::REDUCE).tasks) status.add_partition_bytes(task.input_bytes);
  status.set_diagnosis(Diagnose(status));
  return status;
}

pb::JobStatus InBrief(pb::JobStatus status) {
  status.clear_spec();
  status.clear_counters();
  status.clear_notes();
  status.clear_failure();
  status.clear_symptoms();
  status.clear_partition_bytes();
  for (pb::StageStatus& stage : *status.mutable_stages()) stage.clear_task_ms();
  return status;
}

pb::ClusterStatus ReportCluster(const Scheduler& scheduler, Millis now) {
  pb::ClusterStatus status = scheduler.totals();
  status.set_now_ms(now);
  auto& workers = *status.mutable_workers();
  for (const auto& [boot_id, worker] : scheduler.roster().all()) {
    if (worker.stream != 0) workers.Add(worker.Status());
  }
  std::sort(workers.pointer_begin(), workers.pointer_end(),
            [](const auto* a, const auto* b) { return a->name() < b->name(); });
  workers.Add(scheduler.roster().departed().begin(), scheduler.roster().departed().end());
  for (const Job* job : scheduler.Jobs()) {
    if (StateOf(*job) == pb::JobStatus::WAITING) {
      status.set_waiting_jobs(status.waiting_jobs() + 1);
    } else if (!job->finished()) {
      status.set_running_jobs(status.running_jobs() + 1);
    }
  }
  return status;
}

}  // namespace millrace
