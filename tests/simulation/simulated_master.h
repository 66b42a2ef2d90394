// The real scheduler, with a simulated loop and journal round it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "master/scheduler/scheduler.h"
#include "tests/simulation/referee.h"

namespace millrace::simulation {

class SimulatedMaster {
 public:
  SimulatedMaster(World& world, Referee& referee) : world_(world), referee_(referee) {}

  void Start();
  // With the power, the journal's writes since some moment after its last sync are lost too.
  void Crash(bool power_lost);
  bool up() const { return scheduler_.has_value(); }
  // Nothing is unfinished or about to be done.
  bool at_rest() const;

  // Null if it is down.
  std::shared_ptr<Wire> Connect();
  void Send(const std::shared_ptr<Wire>& wire, pb::WorkerMessage message);
  // Each end notices after its own delay.
  void Cut(const std::shared_ptr<Wire>& wire, Millis master_delay, Millis worker_delay);

  // As a client would, until it has an answer.
  void Submit(const std::string& job_id);
  void Kill(const std::string& job_id);
  void Drain(const std::string& worker_name);
  bool HasFinished(const std::string& job_id) const { return finished_.contains(job_id); }

 private:
  using Transaction = std::map<std::string, pb::Changes>;

  // Runs `event` later, unless this incarnation has crashed by then.
  void Later(Millis delay, std::function<void()> event);
  void Recover();
  void Tick();
  // Has the effects taken soon. Until then, a crash loses them.
  void Wake();
  void Perform(const Effects& effects);
  void StartChore(const Chore& chore);

  World& world_;
  Referee& referee_;
  std::optional<Scheduler> scheduler_;
  uint32_t incarnation_ = 0;
  bool woken_ = false;
  std::map<StreamId, std::shared_ptr<Wire>> wires_;
  StreamId last_stream_ = 0;
  std::vector<Transaction> journal_;
  size_t synced_ = 0;
  std::set<std::string> finished_;
};

}  // namespace millrace::simulation
