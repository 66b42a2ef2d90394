#include "master/scheduler/roster.h"

#include <algorithm>

namespace millrace {
namespace {

constexpr Millis kSetAsideTime = 60'000;
constexpr size_t kDepartedShown = 50;

}  // namespace

const pb::JobInfo* Worker::FindInstalled(const std::string& job) const {
  const auto found = std::ranges::find(info.jobs(), job, &pb::JobInfo::name);
  return found == info.jobs().end() ? nullptr : &*found;
}

bool Worker::CanRun(const pb::JobSpec& spec) const {
  return active() && (!spec.plugin_digest().empty() || FindInstalled(spec.job()) != nullptr);
}

uint32_t Worker::FreeSlot() const {
  std::vector<bool> taken(occupants.size() + 1);
  for (const auto& [attempt_id, occupant] : occupants) {
    if (occupant.slot < taken.size()) taken[occupant.slot] = true;
  }
  return std::find(taken.begin(), taken.end(), false) - taken.begin();
}

pb::WorkerStatus Worker::Status() const {
  pb::WorkerStatus status;
  status.set_name(info.name());
  status.set_host(info.host());
  status.set_shuffle_url(info.shuffle_url());
  status.set_version(info.version());
  if (draining) {
    status.set_state(pb::WorkerStatus::DRAINING);
  } else if (set_aside_until != 0) {
    status.set_state(pb::WorkerStatus::SET_ASIDE);
    status.set_reason(set_aside_reason);
  }
  status.set_slots(info.slots());
  status.set_busy_slots(std::min<size_t>(occupants.size(), info.slots()));
  status.set_memory(info.memory());
  *status.mutable_disk() = disk;
  status.set_joined_at_ms(joined_at);
  status.set_heard_at_ms(heard_at);
  status.set_succeeded_attempts(succeeded_attempts);
  status.set_failed_attempts(failed_attempts);
  return status;
}

Worker& Roster::Expect(const std::string& boot_id, Millis now) {
  Worker& worker = workers_[boot_id];
  worker.info.set_boot_id(boot_id);
  worker.heard_at = now;
  return worker;
}

Worker& Roster::Attach(StreamId stream, const pb::Register& registration, Millis now) {
  Worker& worker = Expect(registration.worker().boot_id(), now);
  by_stream_.erase(worker.stream);
  with_room_.erase(worker.stream);
  by_stream_[stream] = &worker;
  worker.stream = stream;
  worker.info = registration.worker();
  worker.disk = registration.disk();
  worker.joined_at = now;
  worker.told.clear();
  std::erase_if(departed_, [&](const auto& gone) { return gone.name() == worker.info.name(); });
  if (registration.leaving()) Drain(worker);
  Refresh(worker);
  return worker;
}

void Roster::Remove(Worker& worker, pb::WorkerStatus::State state, const std::string& reason) {
  worker.occupants.clear();
  pb::WorkerStatus& status = departed_.emplace_front(worker.Status());
  status.set_state(state);
  status.set_reason(reason);
  if (departed_.size() > kDepartedShown) departed_.pop_back();
  by_stream_.erase(worker.stream);
  with_room_.erase(worker.stream);
  draining_.erase(worker.info.boot_id());
  workers_.erase(workers_.find(worker.info.boot_id()));
}

Worker* Roster::Find(const std::string& boot_id) {
  const auto found = workers_.find(boot_id);
  return found == workers_.end() ? nullptr : &found->second;
}

Worker* Roster::FindByStream(StreamId stream) {
  const auto found = by_stream_.find(stream);
  return found == by_stream_.end() ? nullptr : found->second;
}

std::map<std::string, const pb::JobInfo*> Roster::Installed() const {
  std::map<std::string, const pb::JobInfo*> installed;
  for (const auto& [boot_id, worker] : workers_) {
    for (const pb::JobInfo& job : worker.info.jobs()) installed.try_emplace(job.name(), &job);
  }
  return installed;
}

int Roster::SlotsFor(const pb::JobSpec& spec) const {
  int slots = 0;
  for (const auto& [boot_id, worker] : workers_) {
    if (worker.CanRun(spec)) slots += worker.info.slots();
  }
  return slots;
}

uint64_t Roster::SlotMemory() const {
  uint64_t least = UINT64_MAX;
  for (const auto& [boot_id, worker] : workers_) {
    if (worker.info.memory() == 0 || worker.info.slots() == 0) continue;
    least = std::min(least, worker.info.memory() / worker.info.slots());
  }
  return least;
}

void Roster::Occupy(Worker& worker, uint64_t attempt_id, const Worker::Occupant& occupant) {
  worker.occupants.try_emplace(attempt_id, occupant);
  Refresh(worker);
}

void Roster::Vacate(Worker& worker, uint64_t attempt_id) {
  worker.occupants.erase(attempt_id);
  Refresh(worker);
}

std::vector<Worker*> Roster::WithRoom() const {
  std::vector<Worker*> workers;
  workers.reserve(with_room_.size());
  for (const auto& [stream, worker] : with_room_) workers.push_back(worker);
  std::ranges::sort(workers, {}, [](const Worker* worker) {
    return std::tuple(worker->slow, worker->occupants.size(), worker->stream);
  });
  return workers;
}

void Roster::Drain(Worker& worker) {
  worker.draining = true;
  draining_[worker.info.boot_id()] = &worker;
  Refresh(worker);
}

std::vector<Worker*> Roster::Draining() const {
  std::vector<Worker*> workers;
  workers.reserve(draining_.size());
  for (const auto& [boot_id, worker] : draining_) workers.push_back(worker);
  return workers;
}

bool Roster::SetAside(Worker& worker, std::string reason, Millis now) {
  if (!worker.active() || CountActive() == 1) return false;
  worker.set_aside_until = now + kSetAsideTime;
  worker.set_aside_reason = std::move(reason);
  Refresh(worker);
  return true;
}

void Roster::Reinstate(Millis now) {
  const bool needed = CountActive() == 0;
  for (auto& [boot_id, worker] : workers_) {
    if (worker.set_aside_until == 0 || (now < worker.set_aside_until && !needed)) continue;
    worker.set_aside_until = 0;
    worker.strikes = 0;
    worker.unreadable_reports = 0;
    Refresh(worker);
  }
}

void Roster::Refresh(Worker& worker) {
  if (worker.has_room()) {
    with_room_[worker.stream] = &worker;
  } else {
    with_room_.erase(worker.stream);
  }
}

int Roster::CountActive() const {
  return std::ranges::count_if(workers_, [](const auto& entry) { return entry.second.active(); });
}

}  // namespace millrace
