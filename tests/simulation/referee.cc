#include "tests/simulation/referee.h"

#include "common/counters.h"

namespace millrace::simulation {
namespace {

constexpr int kAttempts = 4;

// Every task stages one file, as a map does that has a named output.
std::string FileOf(TaskId task) { return TaskName(task); }

int64_t RecordsIn(uint64_t digest) { return 1 + digest % 1000; }

}  // namespace

pb::TaskResult Referee::Succeed(const std::string& job_id, uint64_t attempt_id, Deed deed) {
  const Script& script = scripts.at(job_id);
  pb::TaskResult result;
  if (deed.task.stage == pb::SAMPLE) {
    result.add_splitters()->set_key(std::to_string(attempt_id));
  } else {
    pb::Receipt& receipt = *result.add_receipts();
    receipt.set_name(FileOf(deed.task));
    receipt.set_token(std::to_string(attempt_id));
  }
  if (deed.task.stage == pb::MAP) {
    deed.digest = script.random_output ? world_.Between(1, 1'000'000) : deed.task.index;
    result.set_digest(deed.digest);
    if (script.bad_records && deed.task.index == 0) result.add_bad_records("in:1: no good");
  }
  auto& counts = *result.mutable_counters();
  if (deed.task.stage == pb::REDUCE) {
    counts[counters::kOutputRecords] = 1;
  } else {
    counts[counters::kMapOutputRecords] = RecordsIn(deed.digest);
  }
  Require(deeds_.emplace(attempt_id, std::move(deed)).second, "attempt ids are unique");
  return result;
}

// One attempt more is kept in hand, since a loss of power can make the master forget that it had
// killed an attempt, and so charge for its end.
bool Referee::MayCrash(const std::string& job_id, TaskId task) {
  return ++crashes_[job_id + TaskName(task)] < kAttempts - 1;
}

pb::Change Referee::Plan(const std::string& job_id) {
  const Script& script = scripts.at(job_id);
  pb::Change change;
  pb::Change::Planned& plan = *change.mutable_planned();
  plan.mutable_spec()->set_job("job");
  plan.mutable_spec()->set_output(job_id);
  plan.mutable_spec()->set_reducers(script.reducers);
  plan.mutable_spec()->set_max_attempts(kAttempts);
  plan.mutable_spec()->mutable_settings()->set_skip_bad_records(1);
  plan.set_sampled(script.sampled);
  for (int index = 0; index < script.maps; ++index) {
    pb::Split& split = *plan.add_splits();
    split.add_pieces()->set_length(100);
    if (index % 2 == 0) split.add_hosts(fmt::format("host{}", index % 3));
  }
  return change;
}

absl::StatusOr<pb::Change> Referee::Do(const Chore& chore) {
  Output& output = outputs_[chore.job_id];
  pb::Change change;
  switch (chore.kind) {
    case Chore::Kind::kPlan:
      Require(!output.published && !output.aborted, "a job that has ended is not planned again");
      output.staged = true;
      return Plan(chore.job_id);
    case Chore::Kind::kResume:
      world_.Probe("a job is taken up after a restart");
      break;
    case Chore::Kind::kListBadRecords:
      Require(output.staged && chore.bad_records.size() == 1, "each bad record is listed once");
      change.mutable_bad_records()->set_name("_bad_records");
      change.mutable_bad_records()->set_token(std::to_string(chore.attempt_id));
      break;
    case Chore::Kind::kCommit:
      RETURN_IF_ERROR(Commit(chore));
      break;
    case Chore::Kind::kAbort:
      Require(!output.published, "a published job is not aborted");
      output = {.aborted = true};
      break;
  }
  return change;
}

absl::Status Referee::Commit(const Chore& chore) {
  Output& output = outputs_[chore.job_id];
  Require(!output.aborted, "an aborted job is not committed");
  if (scripts.at(chore.job_id).commit_fails) return Invalid("the output is in the way");
  std::map<std::string, uint64_t> files;
  for (const pb::Receipt& receipt : chore.receipts) {
    Require(files.emplace(receipt.name(), std::stoull(receipt.token())).second,
            "a task is committed once");
  }
  if (output.published) {
    world_.Probe("a commit is repeated");
    Require(files == *output.published, "a repeated commit has the same files");
  }
  output = {.published = files};
  return absl::OkStatus();
}

void Referee::CheckPublished(const Job& job) {
  const Script& script = scripts.at(job.id());
  const auto& files = *outputs_[job.id()].published;
  Require(std::cmp_equal(files.size(), script.maps + script.reducers + script.bad_records),
          "every task is committed");
  const auto winner = [&](pb::Stage stage, uint32_t index) -> const Deed& {
    return deeds_.at(files.at(FileOf({stage, index})));
  };

  int64_t records = 0;
  for (int map = 0; map < script.maps; ++map) {
    const Deed& deed = winner(pb::MAP, map);
    records += RecordsIn(deed.digest);
    Require(deed.splitter.empty() != script.sampled, "maps get the splitters");
    for (int reducer = 0; reducer < script.reducers; ++reducer) {
      const Deed& source = deeds_.at(winner(pb::REDUCE, reducer).sources.at(map));
      Require(source.digest == deed.digest, "all reducers read the same output of each map");
      Require(source.splitter == winner(pb::MAP, 0).splitter, "all maps use the same splitters");
    }
  }
  auto counts = job.counters();
  Require(counts[counters::kMapOutputRecords] == records, "the maps' counters are exact");
  Require(counts[counters::kOutputRecords] == script.reducers, "the reducers' counters are exact");
}

void Referee::CheckFinished(const Job& job) {
  const Script& script = scripts.at(job.id());
  const pb::JobStatus::State state = job.conclusion()->state();
  world_.Probe("a job ends as " + pb::JobStatus::State_Name(state));
  Require(outputs_[job.id()].published.has_value() == (state == pb::JobStatus::SUCCEEDED),
          "output is published if and only if the job succeeds");
  if (state == pb::JobStatus::SUCCEEDED) {
    Require(!script.poisoned, "a job with a task that cannot succeed does not");
    CheckPublished(job);
  } else if (state == pb::JobStatus::KILLED) {
    Require(script.killed, "only a user kills a job");
  } else {
    Require(script.poisoned || script.commit_fails, "faults that pass do not fail a job");
  }
}

void Referee::CheckNothingStaged() const {
  for (const auto& [job_id, output] : outputs_) {
    // A crash between reserving and journalling leaves an empty staging, for the next job to clear.
    Require(!output.staged || scripts.at(job_id).killed, "staging is removed");
  }
}

void Referee::ObserveEnd(const Job& job, const pb::Change::Ended& ended) {
  const Attempt& attempt = *job.FindAttempt(ended.attempt_id());
  if (ended.state() == pb::AttemptStatus::SUCCEEDED) {
    if (attempt.backup) world_.Probe("a backup wins");
    if (attempt.task.stage == pb::SAMPLE && attempt.number > 0) world_.Probe("sampling is redone");
  } else if (ended.state() == pb::AttemptStatus::KILLED && attempt.backup) {
    world_.Probe("a backup loses");
  } else if (ended.with_worker()) {
    world_.Probe("an attempt is lost with its worker");
  } else if (attempt.error.find("lost with a connection") != std::string::npos) {
    world_.Probe("an assignment or a result is lost");
  } else if (attempt.error.find("fell silent") != std::string::npos) {
    world_.Probe("a reducer is freed from a silent worker");
  }
}

void Referee::Observe(const Job& job, const pb::Changes& changes) {
  for (const pb::Change& change : changes.changes()) {
    if (world_.traced()) world_.Trace(job.id() + " " + change.ShortDebugString());
    if (change.has_ended()) ObserveEnd(job, change.ended());
    if (change.has_outputs_lost()) {
      world_.Probe(change.outputs_lost().fault().empty() ? "outputs are lost with their worker"
                                                         : "a reducer finds an output unreadable");
    }
    if (change.has_outputs_found()) world_.Probe("a worker comes back with its outputs");
    if (change.has_reducers_restarted()) world_.Probe("the reducers start again");
    if (change.has_bad_records()) world_.Probe("bad records are listed");
  }
}

}  // namespace millrace::simulation
