#include "master/scheduler/results.h"

#include <algorithm>

#include "common/counters.h"
#include "common/limits.h"
#include "master/scheduler/map_outputs.h"

namespace millrace {
namespace {

constexpr int kStrikesToSetAside = 3;
// Losses are not a task's fault, but one that brings down every worker it meets must end somehow.
constexpr uint32_t kMaxLosses = 20;
constexpr size_t kMaxErrorSize = 16 << 10;
// A job's logs are kept up to these sizes. That of the attempt that fails the job always is.
constexpr size_t kRoomForAnyLogs = 4 << 20;
constexpr size_t kRoomForFailedLogs = 16 << 20;

void RecordEnd(Run& run, const pb::AttemptEnded& report, pb::AttemptStatus::State state,
               size_t room_for_logs) {
  pb::Change change;
  pb::Change::Ended& ended = *change.mutable_ended();
  ended.set_attempt_id(report.attempt_id());
  ended.set_state(state);
  if (state == pb::AttemptStatus::SUCCEEDED) {
    *ended.mutable_result() = report.result();
  } else {
    ended.mutable_result()->mutable_failure()->set_message(
        report.result().failure().message().substr(0, kMaxErrorSize));
  }
  const std::string& log = report.log_tail();
  if (run.job().log_bytes() < room_for_logs) {
    ended.set_log_tail(log.substr(log.size() - std::min(log.size(), limits::kLogTailSize)));
  } else {
    ended.set_log_dropped(!log.empty());
  }
  run.Record(std::move(change));
}

void SetAside(Cluster& cluster, Worker& worker, const std::string& reason) {
  if (!cluster.roster.SetAside(worker, reason, cluster.now)) return;
  cluster.effects.news.push_back(fmt::format("set {} aside: {}", worker.info.name(), reason));
}

// The winner shows that the task can be done, so the blame for its other attempts is their
// workers'.
void JudgeRivals(Run& run, const Attempt& winner) {
  for (const Attempt* rival : run.job().task(winner.task).attempts) {
    Worker* worker = run.WorkerAt(rival->site);
    if (worker == nullptr || rival->site == winner.site) continue;
    if (rival->running() && winner.backup) worker->slow = true;
    if (rival->state == pb::AttemptStatus::FAILED && rival->ended_at > worker->succeeded_at &&
        ++worker->strikes >= kStrikesToSetAside) {
      SetAside(run.cluster(), *worker,
               "it keeps failing tasks that other workers can run: " + rival->error);
    }
  }
}

// Fails the job if its tasks together have passed a limit that each alone has kept.
void CheckTotals(Run& run, const Attempt& attempt) {
  const Job& job = run.job();
  const auto& bad_records = job.task(attempt.task).result.bad_records();
  const uint32_t tolerated = job.spec().settings().skip_bad_records();
  if (job.bad_records() > tolerated) {
    const std::string& first_too_many = *(bad_records.end() - (job.bad_records() - tolerated));
    return run.Fail(
        fmt::format("{} (the job has more bad records than --skip-bad-records {} allows)",
                    first_too_many, tolerated),
        &attempt);
  }
  const auto is_jobs = [](const auto& count) {
    return count.first.starts_with(counters::kJobPrefix);
  };
  if (job.counters().size() > counters::kMaxJobCounters &&
      std::ranges::count_if(job.counters(), is_jobs) > counters::kMaxJobCounters) {
    run.Fail(fmt::format("the job has more than {} counters; count by key with Emit instead",
                         counters::kMaxJobCounters),
             &attempt);
  }
}

void Succeed(Run& run, Worker& worker, const Attempt& attempt, const pb::AttemptEnded& report) {
  const Job& job = run.job();
  const Task& task = job.task(attempt.task);
  Cluster& cluster = run.cluster();
  cluster.totals.set_succeeded_attempts(cluster.totals.succeeded_attempts() + 1);
  ++worker.succeeded_attempts;
  worker.succeeded_at = cluster.now;
  worker.strikes = 0;
  worker.slow = false;
  JudgeRivals(run, attempt);

  for (const Attempt* rival : task.attempts) {
    if (rival != &attempt && rival->running()) run.Stop(*rival, pb::AttemptStatus::KILLED, "");
  }
  const bool changed = task.winner != nullptr && task.result.digest() != report.result().digest();
  RecordEnd(run, report, pb::AttemptStatus::SUCCEEDED, kRoomForAnyLogs);
  if (changed) RestartReducers(run, attempt);
  CheckTotals(run, attempt);
  if (job.stage(job.has_reducers() ? pb::REDUCE : pb::MAP).complete()) {
    run.Conclude(pb::JobStatus::SUCCEEDED);
  }
}

void Fail(Run& run, Worker& worker, const Attempt& attempt, const pb::AttemptEnded& report) {
  pb::ClusterStatus& totals = run.cluster().totals;
  totals.set_failed_attempts(totals.failed_attempts() + 1);
  ++worker.failed_attempts;

  const Task& task = run.job().task(attempt.task);
  const bool fatal = report.result().failure().kind() == pb::Failure::FATAL;
  const bool last = task.failures + 1 >= run.job().spec().max_attempts() && task.running == 1;
  RecordEnd(run, report, pb::AttemptStatus::FAILED, fatal || last ? SIZE_MAX : kRoomForFailedLogs);
  if (fatal) return run.Fail(attempt.error, &attempt);
  if (!last) return;
  const std::string times = task.failures == 1 ? "" : fmt::format(" {} times, last", task.failures);
  run.Fail(fmt::format("{} failed{} on {}: {}", TaskName(attempt.task), times, worker.info.name(),
                       attempt.error),
           &attempt);
}

void CheckLosses(Run& run, const Attempt& attempt) {
  if (run.job().task(attempt.task).losses < kMaxLosses) return;
  run.Fail(fmt::format("{} was lost {} times, last on {}: {}", TaskName(attempt.task), kMaxLosses,
                       run.job().sites()[attempt.site].name, attempt.error),
           &attempt);
}

bool NamesLostMaps(const Job& job, const Attempt& attempt, const pb::Failure& failure) {
  return failure.kind() == pb::Failure::MAP_LOST && attempt.task.stage == pb::REDUCE &&
         !failure.lost_maps().empty() &&
         std::ranges::max(failure.lost_maps()) < job.stage(pb::MAP).tasks.size();
}

void WaitForMaps(Run& run, const Attempt& reducer, const pb::AttemptEnded& report) {
  const pb::Failure& failure = report.result().failure();
  RecordEnd(run, report, pb::AttemptStatus::LOST, kRoomForAnyLogs);
  for (const uint32_t site : LoseUnreadableOutputs(run, reducer, failure)) {
    Worker* worker = run.WorkerAt(site);
    if (worker != nullptr && ++worker->unreadable_reports >= kStrikesToSetAside) {
      SetAside(run.cluster(), *worker, "reducers cannot read its map outputs: " + reducer.error);
    }
  }
  for (const uint32_t index : failure.lost_maps()) {
    CheckLosses(run, *run.job().task({pb::MAP, index}).winner);
  }
}

}  // namespace

void TakeResult(Run& run, Worker& worker, const pb::AttemptEnded& ended) {
  const Attempt* attempt = run.job().FindAttempt(ended.attempt_id());
  if (attempt == nullptr || !attempt->running()) return;
  if (!ended.result().has_failure()) {
    Succeed(run, worker, *attempt, ended);
  } else if (NamesLostMaps(run.job(), *attempt, ended.result().failure())) {
    WaitForMaps(run, *attempt, ended);
  } else {
    Fail(run, worker, *attempt, ended);
  }
}

void LoseSite(Run& run, uint32_t site, Parting parting) {
  const Job& job = run.job();
  if (job.conclusion()) return;
  const bool had_outputs = job.sites()[site].outputs > 0;
  const std::vector<const Attempt*> there =
      run.Running([&](const Attempt& attempt) { return attempt.site == site; });
  if (parting != Parting::kDismissed && (had_outputs || !there.empty())) {
    pb::Change change;
    change.set_site_died(site);
    run.Record(std::move(change));
  }
  for (const Attempt* attempt : there) {
    pb::Change change;
    change.mutable_ended()->set_attempt_id(attempt->id);
    change.mutable_ended()->set_state(pb::AttemptStatus::LOST);
    change.mutable_ended()->set_with_worker(true);
    change.mutable_ended()->mutable_result()->mutable_failure()->set_message("its worker was lost");
    run.Record(std::move(change));
  }
  if (had_outputs) ReconcileOutputs(run, site, {});
  if (had_outputs && parting == Parting::kFellSilent) {
    const auto fetching = [](const Attempt& a) { return a.progress.phase() == pb::SHUFFLING; };
    for (const Attempt* reducer : run.Running(fetching)) {
      run.Stop(*reducer, pb::AttemptStatus::LOST,
               fmt::format("{} fell silent with map outputs", job.sites()[site].name));
    }
  }
  for (const Attempt* attempt : there) CheckLosses(run, *attempt);
}

}  // namespace millrace
