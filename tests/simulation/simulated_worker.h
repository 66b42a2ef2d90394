// A machine that runs mr-worker, as proto/worker.proto describes it, and all that can befall it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/simulation/simulated_master.h"

namespace millrace::simulation {

class SimulatedWorker {
 public:
  // By shuffle URL.
  using Fleet = std::map<std::string, SimulatedWorker>;

  SimulatedWorker(World& world, Referee& referee, SimulatedMaster& master, const Fleet& fleet,
                  std::string name);

  const std::string& name() const { return name_; }
  bool alive() const { return alive_; }
  // It runs and holds nothing.
  bool clean() const { return running_.empty() && jobs_.empty(); }

  // Starts a new process.
  void Boot();
  void Die();
  void Freeze(Millis duration);
  void LoseConnection();
  void Leave();
  void CorruptAnOutput();

  int slowdown = 1;
  bool disk_broken = false;

 private:
  struct OpenedJob {
    pb::Task common;
    std::map<uint64_t, bool> outputs;  // Whether each is sound, by attempt id.
  };
  struct Running {
    pb::Task task;
    Millis started_at = 0;
    Millis duration = 0;
    Deed deed;
  };

  // Runs `event` later, once this process is thawed, unless it has died.
  void Later(Millis delay, std::function<void()> event);
  void Connect();
  void Beat();
  void Obey(const pb::Command& command);
  void Start(const pb::Assign& assign);
  void Fetch(uint64_t attempt_id);
  void Finish(uint64_t attempt_id);
  void Fail(uint64_t attempt_id, const std::string& message);
  void End(uint64_t attempt_id, pb::TaskResult result);
  void Send(pb::WorkerMessage message);
  bool Serves(const std::string& job_id, uint64_t attempt_id) const;

  World& world_;
  Referee& referee_;
  SimulatedMaster& master_;
  const Fleet& fleet_;
  const std::string name_;
  const size_t slots_;

  int boots_ = 0;
  bool alive_ = false;
  bool leaving_ = false;
  Millis frozen_until_ = 0;
  std::shared_ptr<Wire> wire_;
  std::map<std::string, OpenedJob> jobs_;
  std::map<uint64_t, Running> running_;
  std::vector<pb::WorkerMessage> unsent_ends_;
};

}  // namespace millrace::simulation
