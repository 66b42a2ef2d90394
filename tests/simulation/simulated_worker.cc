#include "tests/simulation/simulated_worker.h"

#include <algorithm>

namespace millrace::simulation {

SimulatedWorker::SimulatedWorker(World& world, Referee& referee, SimulatedMaster& master,
                                 const Fleet& fleet, std::string name)
    : world_(world),
      referee_(referee),
      master_(master),
      fleet_(fleet),
      name_(std::move(name)),
      slots_(world.Between(1, 3)) {}

// Even what is due during a freeze keeps its order, since it is all put off to the same moment.
void SimulatedWorker::Later(Millis delay, std::function<void()> event) {
  world_.After(delay, [this, boots = boots_, event = std::move(event)] {
    if (!alive_ || boots != boots_) return;
    if (world_.now() < frozen_until_) return Later(frozen_until_ - world_.now(), event);
    event();
  });
}

void SimulatedWorker::Boot() {
  ++boots_;
  alive_ = true;
  leaving_ = false;
  frozen_until_ = 0;
  Connect();
  Beat();
}

void SimulatedWorker::Die() {
  alive_ = false;
  jobs_.clear();
  running_.clear();
  unsent_ends_.clear();
  // When the whole machine goes, nothing tells the master.
  if (wire_) master_.Cut(std::exchange(wire_, nullptr), world_.OneIn(4) ? 20'000 : 1, 0);
  world_.After(world_.Between(10, 12'000), [this] { Boot(); });
}

void SimulatedWorker::Freeze(Millis duration) {
  if (world_.now() > frozen_until_) frozen_until_ = world_.now() + duration;
}

void SimulatedWorker::LoseConnection() {
  const auto delay = [&] { return world_.Between(0, world_.OneIn(2) ? 10 : 12'000); };
  const Millis master_delay = delay();
  if (wire_) master_.Cut(wire_, master_delay, delay());
}

void SimulatedWorker::Leave() {
  leaving_ = true;
  pb::WorkerMessage message;
  message.mutable_leave();
  Later(0, [this, message] { Send(message); });
}

void SimulatedWorker::CorruptAnOutput() {
  for (auto& [job_id, job] : jobs_) {
    if (job.outputs.empty()) continue;
    std::next(job.outputs.begin(), world_.Between(0, job.outputs.size() - 1))->second = false;
  }
}

void SimulatedWorker::Connect() {
  wire_ = master_.Connect();
  if (wire_ == nullptr) return Later(world_.Between(100, 800), [this] { Connect(); });
  const auto current = [this, id = wire_->id] { return wire_ != nullptr && wire_->id == id; };
  wire_->to_worker = [this, current](const pb::MasterMessage& message) {
    Later(0, [this, current, message] {
      for (const pb::Command& command : message.commands()) {
        if (current()) Obey(command);
      }
    });
  };
  wire_->worker_notices_cut = [this, current] {
    Later(0, [this, current] {
      if (current()) Connect();
    });
  };

  pb::WorkerMessage message;
  pb::Register& registration = *message.mutable_registration();
  pb::WorkerInfo& info = *registration.mutable_worker();
  info.set_boot_id(fmt::format("{}/{}", name_, boots_));
  info.set_name(name_);
  info.set_host(name_);
  info.set_shuffle_url(name_);
  info.set_slots(slots_);
  info.add_jobs()->set_name("job");
  registration.set_leaving(leaving_);
  for (const auto& [job_id, job] : jobs_) {
    pb::Register::Held& held = *registration.add_held();
    held.set_job_id(job_id);
    for (const auto& [attempt_id, sound] : job.outputs) held.add_map_outputs(attempt_id);
  }
  for (const auto& [attempt_id, running] : running_) registration.add_running(attempt_id);
  for (const auto& end : unsent_ends_) registration.add_running(end.ended().attempt_id());
  Send(message);
  for (const pb::WorkerMessage& end : std::exchange(unsent_ends_, {})) Send(end);
}

void SimulatedWorker::Send(pb::WorkerMessage message) {
  if (wire_ != nullptr) return master_.Send(wire_, std::move(message));
  if (message.has_ended()) unsent_ends_.push_back(std::move(message));
}

void SimulatedWorker::Beat() {
  pb::WorkerMessage message;
  pb::Heartbeat& heartbeat = *message.mutable_heartbeat();
  for (const auto& [attempt_id, running] : running_) {
    pb::Heartbeat::Running& entry = *heartbeat.add_running();
    entry.set_attempt_id(attempt_id);
    pb::Progress& progress = *entry.mutable_progress();
    progress.set_fraction(static_cast<float>(world_.now() - running.started_at) / running.duration);
    if (running.task.stage() != pb::REDUCE) continue;
    progress.set_phase(running.deed.sources.empty() ? pb::SHUFFLING : pb::REDUCING);
  }
  Send(std::move(message));
  Later(Scheduler::kHeartbeatInterval, [this] { Beat(); });
}

void SimulatedWorker::Obey(const pb::Command& command) {
  if (command.has_open_job()) {
    jobs_[command.open_job().job_id()].common = command.open_job().common();
  } else if (command.has_locate_maps()) {
    *jobs_.at(command.locate_maps().job_id()).common.mutable_map_locations() =
        command.locate_maps().locations();
  } else if (command.has_assign()) {
    Start(command.assign());
  } else if (command.has_kill_attempt()) {
    Later(world_.Between(0, 100), [this, id = command.kill_attempt()] { Fail(id, "killed"); });
  } else if (command.has_forget_job()) {
    for (const auto& [attempt_id, running] : std::map(running_)) {
      if (running.task.job_id() == command.forget_job()) Fail(attempt_id, "killed");
    }
    jobs_.erase(command.forget_job());
  } else if (command.has_dismiss()) {
    Require(running_.empty(), "a worker is dismissed only when it is idle");
    Die();
  }
}

void SimulatedWorker::Start(const pb::Assign& assign) {
  Require(running_.size() < slots_, "a worker gets no more attempts than it has slots");
  Require(jobs_.contains(assign.job_id()), "a job is opened before its first attempt");
  const uint64_t id = assign.attempt_id();
  Running& running = running_[id];
  running.task = jobs_[assign.job_id()].common;
  running.task.set_stage(assign.stage());
  running.started_at = world_.now();
  running.duration = disk_broken ? 5 : world_.Between(300, 1200) * slowdown;
  running.deed.task = {assign.stage(), assign.index()};
  if (assign.stage() == pb::REDUCE) {
    if (assign.index() % 4 == 0) running.duration *= 6;  // Partitions are skewed.
    return Later(running.duration / 4, [this, id] { Fetch(id); });
  }
  if (!running.task.splitters().empty()) running.deed.splitter = running.task.splitters(0).key();
  Later(running.duration, [this, id] { Finish(id); });
}

bool SimulatedWorker::Serves(const std::string& job_id, uint64_t attempt_id) const {
  if (!jobs_.contains(job_id)) return false;
  const auto& outputs = jobs_.at(job_id).outputs;
  return outputs.contains(attempt_id) && outputs.at(attempt_id);
}

void SimulatedWorker::Fetch(uint64_t attempt_id) {
  if (!running_.contains(attempt_id)) return;
  Running& running = running_[attempt_id];
  const pb::MapLocations& locations = running.task.map_locations();
  Require(std::cmp_equal(locations.attempts_size(), running.task.maps()), "reducers get all maps");
  pb::TaskResult result;
  for (int map = 0; map < locations.attempts_size(); ++map) {
    const SimulatedWorker& server = fleet_.at(locations.urls(locations.servers(map)));
    if (server.alive_ && world_.now() < server.frozen_until_) {
      return Later(server.frozen_until_ - world_.now(), [=, this] { Fetch(attempt_id); });
    }
    if (server.Serves(running.task.job_id(), locations.attempts(map))) continue;
    result.mutable_failure()->set_kind(pb::Failure::MAP_LOST);
    result.mutable_failure()->add_lost_maps(map);
  }
  if (result.has_failure()) return End(attempt_id, result);
  running.deed.sources.assign(locations.attempts().begin(), locations.attempts().end());
  Later(running.duration * 3 / 4, [=, this] { Finish(attempt_id); });
}

void SimulatedWorker::Finish(uint64_t attempt_id) {
  if (!running_.contains(attempt_id)) return;
  const Running& running = running_[attempt_id];
  const std::string& job_id = running.task.job_id();
  const TaskId task = running.deed.task;
  const bool poison = referee_.scripts.at(job_id).poisoned && task.stage == pb::MAP && !task.index;
  const bool unlucky = disk_broken || (world_.stormy && world_.OneIn(30));
  if (poison || (unlucky && referee_.MayCrash(job_id, task))) return Fail(attempt_id, "crashed");
  if (task.stage == pb::MAP) jobs_.at(job_id).outputs[attempt_id] = true;
  End(attempt_id, referee_.Succeed(job_id, attempt_id, running.deed));
}

void SimulatedWorker::Fail(uint64_t attempt_id, const std::string& message) {
  pb::TaskResult result;
  result.mutable_failure()->set_message(message);
  End(attempt_id, result);
}

void SimulatedWorker::End(uint64_t attempt_id, pb::TaskResult result) {
  if (running_.erase(attempt_id) == 0) return;
  pb::WorkerMessage message;
  message.mutable_ended()->set_attempt_id(attempt_id);
  *message.mutable_ended()->mutable_result() = std::move(result);
  Send(std::move(message));
}

}  // namespace millrace::simulation
