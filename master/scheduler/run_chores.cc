// A run's beginning and end: plan, reserve, then commit or abort.
#include <absl/strings/str_join.h>

#include "master/scheduler/run.h"

namespace millrace {
namespace {

pb::JobFailure Failure(std::string message, bool refused) {
  pb::JobFailure failure;
  failure.set_message(std::move(message));
  failure.set_refused(refused);
  return failure;
}

std::string UnknownJob(const std::string& name, const auto& installed) {
  if (installed.empty()) {
    return fmt::format("unknown job '{}': the workers have none installed; see --plugin-dir", name);
  }
  const auto add_name = [](std::string* out, const auto& job) { out->append(job.first); };
  return fmt::format("unknown job '{}'; the installed jobs are {}", name,
                     absl::StrJoin(installed, ", ", add_name));
}

}  // namespace

void Run::Advance() {
  if (chore_ || open() || job_.finished()) return;
  if (!job_.planned()) {
    job_.conclusion() ? Finish() : StartPlanning();
  } else if (!reserved_) {
    StartChore(Chore::Kind::kResume);
  } else if (job_.conclusion()->state() == pb::JobStatus::SUCCEEDED) {
    StartCommit();
  } else {
    StartChore(Chore::Kind::kAbort);
  }
}

Chore& Run::StartChore(Chore::Kind kind) {
  chore_ = kind;
  Chore& chore = cluster_.effects.chores.emplace_back();
  chore.kind = kind;
  chore.job_id = job_.id();
  chore.spec = job_.spec();
  chore.staging = job_.plan().staging();
  return chore;
}

void Run::StartPlanning() {
  const pb::JobInfo* info = &job_.submitted().info();
  if (job_.spec().plugin_digest().empty()) {
    if (cluster_.roster.connected() == 0) return;  // Only a worker can say what the job takes.
    const auto installed = cluster_.roster.Installed();
    const auto found = installed.find(job_.spec().job());
    if (found == installed.end()) {
      Conclude(pb::JobStatus::FAILED, Failure(UnknownJob(job_.spec().job(), installed), true));
      return Finish();
    }
    info = found->second;
  }
  Chore& chore = StartChore(Chore::Kind::kPlan);
  chore.info = *info;
  chore.slots = cluster_.roster.SlotsFor(job_.spec());
  chore.slot_memory = cluster_.roster.SlotMemory();
}

// The list of bad records is staged and journalled first, so that a repeated commit has only to
// publish: the staging may be gone by then.
void Run::StartCommit() {
  if (job_.bad_records() > 0 && !job_.bad_records_receipt()) {
    Chore& chore = StartChore(Chore::Kind::kListBadRecords);
    chore.attempt_id = ++cluster_.last_attempt_id;
    for (const pb::Stage stage : {pb::MAP, pb::REDUCE}) {
      for (const Task& task : job_.stage(stage).tasks) {
        std::ranges::copy(task.result.bad_records(), std::back_inserter(chore.bad_records));
      }
    }
    return;
  }
  Chore& chore = StartChore(Chore::Kind::kCommit);
  for (const pb::Stage stage : {pb::MAP, pb::REDUCE}) {
    for (const Task& task : job_.stage(stage).tasks) {
      std::ranges::copy(task.result.receipts(), std::back_inserter(chore.receipts));
    }
  }
  if (job_.bad_records_receipt()) chore.receipts.push_back(*job_.bad_records_receipt());
}

void Run::EndChore(absl::StatusOr<pb::Change> outcome) {
  const std::string error = Message(outcome.status());
  switch (*std::exchange(chore_, std::nullopt)) {
    case Chore::Kind::kPlan:
      if (!outcome.ok()) return Conclude(pb::JobStatus::FAILED, Failure(error, true));
      Record(*std::move(outcome));
      reserved_ = true;
      return IndexHosts();
    case Chore::Kind::kResume:
      // A job that had concluded keeps its conclusion: its commit may already have taken effect.
      if (!outcome.ok()) Fail("cannot go on after the master's restart: " + error);
      reserved_ = true;
      return IndexHosts();
    case Chore::Kind::kListBadRecords:
      if (outcome.ok()) return Record(*std::move(outcome));
      return RecordConclusion(pb::JobStatus::FAILED, Failure(error, false));
    case Chore::Kind::kCommit:
      if (outcome.ok()) return Finish();
      return RecordConclusion(pb::JobStatus::FAILED, Failure(error, false));
    case Chore::Kind::kAbort:
      if (!outcome.ok()) {
        cluster_.effects.news.push_back(fmt::format("{} left files behind: {}", job_.id(), error));
      }
      return Finish();
  }
}

void Run::Finish() {
  pb::Change change;
  change.set_finished(true);
  Record(std::move(change));
  cluster_.effects.finished_jobs.push_back(job_.id());
  // A worker that is away is told when it registers again.
  for (uint32_t site = 0; site < job_.sites().size(); ++site) {
    Worker* worker = WorkerAt(site);
    if (worker == nullptr || worker->stream == 0) continue;
    worker->told.erase(job_.id());
    cluster_.effects.Command(worker->stream).set_forget_job(job_.id());
  }

  pb::ClusterStatus& totals = cluster_.totals;
  const pb::JobStatus::State state = job_.conclusion()->state();
  if (job_.conclusion()->failure().refused()) return;
  totals.set_succeeded_jobs(totals.succeeded_jobs() + (state == pb::JobStatus::SUCCEEDED));
  totals.set_failed_jobs(totals.failed_jobs() + (state == pb::JobStatus::FAILED));
  totals.set_killed_jobs(totals.killed_jobs() + (state == pb::JobStatus::KILLED));
}

}  // namespace millrace
