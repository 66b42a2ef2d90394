#include "master/scheduler/run.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "master/scheduler/map_outputs.h"

namespace millrace {
namespace {

// A store and a worker may spell one host with and without its domain.
std::string HostKey(const std::string& host) {
  const bool numeric = !host.empty() && absl::ascii_isdigit(host.back()) &&
                       host.find_first_not_of("0123456789.") == std::string::npos;
  return absl::AsciiStrToLower(numeric ? host : host.substr(0, host.find('.')));
}

// Evenly spread, and few enough to fit a message even if each packs thousands of files.
void AddSampleSplits(const pb::Change::Planned& plan, pb::Assign& assign) {
  constexpr size_t kMaxSplits = 1000;
  constexpr size_t kMaxBytes = 16 << 20;
  const size_t maps = plan.splits_size();
  const size_t count =
      std::clamp<size_t>(kMaxBytes * maps / plan.ByteSizeLong(), 1, std::min(maps, kMaxSplits));
  for (size_t i = 0; i < count; ++i) *assign.add_splits() = plan.splits(i * maps / count);
}

}  // namespace

Run::Run(Cluster& cluster, std::string job_id, const pb::Changes& history)
    : cluster_(cluster), job_(std::move(job_id), history) {}

void Run::Record(pb::Change change) {
  change.set_at_ms(cluster_.now);
  job_.Apply(change);
  *cluster_.effects.changes[job_.id()].add_changes() = std::move(change);
}

void Run::NoteProgress(const pb::Heartbeat::Running& running) {
  job_.NoteProgress(running.attempt_id(), running.progress(), cluster_.now);
}

void Run::IndexHosts() {
  for (int index = job_.plan().splits_size() - 1; index >= 0; --index) {
    for (const std::string& host : job_.plan().splits(index).hosts()) {
      local_maps_[HostKey(host)].push_back(index);
    }
  }
}

std::optional<uint32_t> Run::TakeLocalMap(const std::string& host) {
  if (local_maps_.empty()) return std::nullopt;
  std::vector<uint32_t>& maps = local_maps_[HostKey(host)];
  while (!maps.empty()) {
    const uint32_t index = maps.back();
    maps.pop_back();
    if (job_.task({pb::MAP, index}).attempts.empty()) return index;
  }
  return std::nullopt;
}

void Run::Start(TaskId task, Worker& worker) {
  if (!job_.FindSite(worker.info.boot_id())) {
    pb::Change change;
    change.mutable_site()->set_boot_id(worker.info.boot_id());
    change.mutable_site()->set_name(worker.info.name());
    change.mutable_site()->set_shuffle_url(worker.info.shuffle_url());
    Record(std::move(change));
  }
  pb::Change change;
  pb::Change::Started& started = *change.mutable_started();
  started.set_attempt_id(++cluster_.last_attempt_id);
  started.set_stage(task.stage);
  started.set_index(task.index);
  started.set_site(*job_.FindSite(worker.info.boot_id()));
  started.set_slot(worker.FreeSlot());
  Record(std::move(change));
  const Attempt& attempt = job_.attempts().back();
  cluster_.roster.Occupy(worker, attempt.id, {job_.id(), attempt.slot});

  TellOfJob(worker);
  if (task.stage == pb::REDUCE) TellOfMaps(worker);
  pb::Assign& assign = *cluster_.effects.Command(worker.stream).mutable_assign();
  assign.set_job_id(job_.id());
  assign.set_attempt_id(attempt.id);
  assign.set_attempt_number(attempt.number);
  assign.set_stage(task.stage);
  assign.set_index(task.index);
  if (task.stage == pb::SAMPLE) AddSampleSplits(job_.plan(), assign);
  if (task.stage == pb::MAP) *assign.add_splits() = job_.plan().splits(task.index);
}

void Run::TellOfJob(Worker& worker) {
  Worker::Told& told = worker.told[job_.id()];
  const bool splitters = job_.stage(pb::SAMPLE).done > 0;
  if (told.job && told.splitters == splitters) return;
  told.job = true;
  told.splitters = splitters;

  pb::OpenJob& open = *cluster_.effects.Command(worker.stream).mutable_open_job();
  open.set_job_id(job_.id());
  *open.mutable_spec() = job_.spec();
  open.mutable_spec()->clear_inputs();
  pb::Task& common = *open.mutable_common();
  common.set_job_id(job_.id());
  common.set_maps(job_.plan().splits_size());
  common.set_reducers(job_.spec().reducers());
  *common.mutable_settings() = job_.spec().settings();
  *common.mutable_staging() = job_.plan().staging();
  common.set_shuffle_token(job_.submitted().shuffle_token());
  if (splitters) *common.mutable_splitters() = job_.task({pb::SAMPLE, 0}).result.splitters();
}

void Run::TellOfMaps(Worker& worker) {
  const uint64_t version = job_.locations_version();
  if (std::exchange(worker.told[job_.id()].locations_version, version) == version) return;
  if (std::exchange(locations_version_, version) != version) {
    auto message = std::make_shared<pb::MasterMessage>();
    *message->add_commands()->mutable_locate_maps() = LocateMaps(job_);
    locations_ = std::move(message);
  }
  cluster_.effects.messages.push_back({worker.stream, locations_});
}

void Run::Stop(const Attempt& attempt, pb::AttemptStatus::State state, const std::string& reason) {
  pb::Change change;
  change.mutable_ended()->set_attempt_id(attempt.id);
  change.mutable_ended()->set_state(state);
  change.mutable_ended()->mutable_result()->mutable_failure()->set_message(reason);
  Record(std::move(change));
  const Worker* worker = WorkerAt(attempt.site);
  if (worker != nullptr && worker->stream != 0 && worker->occupants.contains(attempt.id)) {
    cluster_.effects.Command(worker->stream).set_kill_attempt(attempt.id);
  }
}

void Run::Conclude(pb::JobStatus::State state, pb::JobFailure failure) {
  if (job_.conclusion()) return;
  while (!job_.running().empty()) {
    Stop(*job_.running().begin()->second, pb::AttemptStatus::KILLED, "");
  }
  RecordConclusion(state, std::move(failure));
}

void Run::Fail(const std::string& message, const Attempt* to_blame) {
  pb::JobFailure failure;
  failure.set_message(message);
  if (to_blame != nullptr) failure.mutable_attempt()->set_id(to_blame->id);
  Conclude(pb::JobStatus::FAILED, std::move(failure));
}

void Run::RecordConclusion(pb::JobStatus::State state, pb::JobFailure failure) {
  pb::Change change;
  change.mutable_concluded()->set_state(state);
  *change.mutable_concluded()->mutable_failure() = std::move(failure);
  Record(std::move(change));
}

}  // namespace millrace
