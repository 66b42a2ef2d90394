// What a very large job costs the master: the real scheduler and journal, on simulated time.
//
// 2,000 two-slot workers run 100,000 maps and 2,000 reducers of about ten seconds each, and 200 of
// them die on the way. Every message is encoded or decoded as it would be for the wire, and a
// client watches once a second. The pretended workers' own work is counted too, as if it were the
// master's.
#include <sys/resource.h>

#include <map>
#include <random>

#include "common/counters.h"
#include "master/journal/journal.h"
#include "master/report/job_report.h"

namespace millrace {
namespace {

constexpr int kWorkers = 2000;
constexpr int kDeaths = 200;
constexpr int kMaps = 100'000;
constexpr int kReducers = 2000;
constexpr Millis kStep = 10;
constexpr char kJobId[] = "job";

class LargeCluster {
 public:
  explicit LargeCluster(Journal& journal) : journal_(journal) {}

  // Returns the job's last status.
  absl::StatusOr<pb::JobStatus> Run() {
    for (StreamId worker = 1; worker <= kWorkers; ++worker) Register(worker);
    pb::Change::Submitted submitted;
    submitted.mutable_spec()->set_job("job");
    RETURN_IF_ERROR(scheduler_.Submit(kJobId, submitted, now_));
    const Job& job = *scheduler_.FindJob(kJobId);
    while (!job.finished()) {
      RETURN_IF_ERROR(Perform());
      now_ += kStep;
      if (now_ % Scheduler::kTickInterval == 0) scheduler_.Tick(now_);
      if (now_ % 1000 == 0) ReportJob(scheduler_, job, now_);
      if (now_ == 100'000) KillSome();
      Beat();
      while (!ends_.empty() && ends_.begin()->first <= now_) {
        const auto [worker, attempt_id] = ends_.extract(ends_.begin()).mapped();
        if (running_[worker].erase(attempt_id) > 0) End(worker, attempt_id);
        RETURN_IF_ERROR(Perform());
      }
    }
    return ReportJob(scheduler_, job, now_);
  }

 private:
  void Say(StreamId worker, const pb::WorkerMessage& message) {
    heard_.ParseFromString(message.SerializeAsString());
    scheduler_.Hear(worker, heard_, now_);
  }

  void Register(StreamId worker) {
    pb::WorkerMessage message;
    pb::WorkerInfo& info = *message.mutable_registration()->mutable_worker();
    info.set_boot_id(fmt::format("{:032}", worker));
    info.set_name(fmt::format("node{}:7071", worker));
    info.set_shuffle_url("https://" + info.name());
    info.set_slots(2);
    info.add_jobs()->set_name("job");
    Say(worker, message);
  }

  void KillSome() {
    for (StreamId worker = 1; worker <= kDeaths; ++worker) scheduler_.HangUp(worker, now_);
  }

  void Beat() {
    constexpr int kTurns = Scheduler::kHeartbeatInterval / kStep;
    for (StreamId worker = 1 + now_ / kStep % kTurns; worker <= kWorkers; worker += kTurns) {
      beat_.mutable_heartbeat()->Clear();
      for (const auto& [attempt_id, started_at] : running_[worker]) {
        pb::Heartbeat::Running& entry = *beat_.mutable_heartbeat()->add_running();
        entry.set_attempt_id(attempt_id);
        entry.mutable_progress()->set_fraction((now_ - started_at) / 12'000.0);
      }
      Say(worker, beat_);
    }
  }

  void End(StreamId worker, uint64_t attempt_id) {
    pb::WorkerMessage message;
    message.mutable_ended()->set_attempt_id(attempt_id);
    for (const char* name :
         {counters::kMapInputRecords, counters::kMapInputBytes, counters::kMapOutputRecords,
          counters::kMapOutputBytes, counters::kSpilledBytes, counters::kCpuMs}) {
      (*message.mutable_ended()->mutable_result()->mutable_counters())[name] = 1'000'000;
    }
    Say(worker, message);
  }

  static pb::Change Plan() {
    pb::Change change;
    pb::Change::Planned& plan = *change.mutable_planned();
    plan.mutable_spec()->set_job("job");
    plan.mutable_spec()->set_reducers(kReducers);
    for (int map = 0; map < kMaps; ++map) {
      pb::Piece& piece = *plan.add_splits()->add_pieces();
      piece.set_path(fmt::format("hdfs://namenode/logs/2026/part-{:06}", map));
      piece.set_length(128 << 20);
    }
    return change;
  }

  absl::Status Perform() {
    const Effects effects = scheduler_.TakeEffects();
    RETURN_IF_ERROR(journal_.Write(effects.changes, {}));
    for (const auto& [worker, message] : effects.messages) {
      message->SerializeToString(&wire_);
      if (!message->commands(0).has_assign()) continue;
      const uint64_t attempt_id = message->commands(0).assign().attempt_id();
      running_[worker][attempt_id] = now_;
      ends_.emplace(now_ + 8000 + random_() % 4000, std::pair(worker, attempt_id));
    }
    for (const Chore& chore : effects.chores) {
      scheduler_.EndChore(kJobId, chore.kind == Chore::Kind::kPlan ? Plan() : pb::Change(), now_);
    }
    return absl::OkStatus();
  }

  Journal& journal_;
  Millis now_ = 0;
  Scheduler scheduler_{1, 8000, now_};
  std::vector<std::map<uint64_t, Millis>> running_{kWorkers + 1};
  std::multimap<Millis, std::pair<StreamId, uint64_t>> ends_;
  std::mt19937 random_;
  pb::WorkerMessage beat_;
  pb::WorkerMessage heard_;
  std::string wire_;
};

absl::Status Measure() {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(const auto journal, Journal::Open({.path = folder.path() + "/journal.db"}));
  ASSIGN_OR_RETURN(const pb::JobStatus job, LargeCluster(*journal).Run());
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  const absl::Duration cpu =
      absl::DurationFromTimeval(usage.ru_utime) + absl::DurationFromTimeval(usage.ru_stime);
  fmt::print("{} after {} simulated seconds and {} attempts: {:.1f} s of CPU, {} MiB at most\n",
             pb::JobStatus::State_Name(job.state()), job.now_ms() / 1000,
             job.stages(0).attempts() + job.stages(1).attempts(), absl::ToDoubleSeconds(cpu),
             usage.ru_maxrss >> 10);
  return absl::OkStatus();
}

}  // namespace
}  // namespace millrace

int main() {
  const absl::Status status = millrace::Measure();
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
