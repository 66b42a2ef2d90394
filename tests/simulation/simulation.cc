#include "tests/simulation/simulation.h"

#include <algorithm>

#include "tests/simulation/simulated_worker.h"

namespace millrace::simulation {
namespace {

constexpr Millis kStormLength = 25'000;
constexpr Millis kTimeToRecover = 300'000;

class Simulation {
 public:
  Simulation(uint64_t seed, Probes& probes, bool traced) : world_(seed, probes, traced) {}

  Millis Run() {
    master_.Start();
    for (int i = world_.Between(1, 5); i > 0; --i) AddWorker(fmt::format("host{}", i - 1));
    for (int i = world_.Between(1, 3); i > 0; --i) AddJob(fmt::format("job{}", i));
    for (int i = world_.Between(0, 16); i > 0; --i) {
      world_.After(world_.Between(0, kStormLength), [this] { Strike(); });
    }
    world_.After(kStormLength + 1, [this] { Calm(); });
    while (world_.stormy || !AtRest()) {
      Require(world_.now() < kStormLength + kTimeToRecover,
              "once faults stop, all jobs end and workers are left holding nothing");
      world_.Step();
    }
    referee_.CheckNothingStaged();
    return world_.now();
  }

 private:
  void AddWorker(const std::string& name) {
    SimulatedWorker& worker =
        fleet_.try_emplace(name, world_, referee_, master_, fleet_, name).first->second;
    world_.After(world_.OneIn(4) ? world_.Between(0, 8000) : 0, [&worker] { worker.Boot(); });
  }

  void AddJob(const std::string& job_id) {
    Script& script = referee_.scripts[job_id];
    script.maps = world_.Between(1, 20);
    script.reducers = world_.Between(0, 8);
    script.sampled = script.reducers > 1 && world_.OneIn(3);
    script.random_output = world_.OneIn(3);
    script.bad_records = world_.OneIn(5);
    script.poisoned = world_.OneIn(20);
    script.commit_fails = world_.OneIn(30);
    world_.After(world_.Between(0, 12'000), [this, job_id] { master_.Submit(job_id); });
  }

  auto& AnyOf(auto& map) { return *std::next(map.begin(), world_.Between(0, map.size() - 1)); }

  void Strike() {
    if (world_.OneIn(4)) return StrikeMaster();
    SimulatedWorker& worker = AnyOf(fleet_).second;
    if (!worker.alive()) return;
    const int fault = world_.Between(0, 7);
    if (world_.traced()) world_.Trace(fmt::format("fault {} strikes {}", fault, worker.name()));
    if (fault == 0) worker.Die();
    if (fault == 1) worker.Freeze(world_.Between(100, 15'000));
    if (fault == 2) worker.LoseConnection();
    if (fault == 3) worker.CorruptAnOutput();
    if (fault == 4) worker.slowdown = 10;
    if (fault == 5) worker.disk_broken = true;
    if (fault == 6) worker.Leave();
    if (fault == 7 && master_.up()) master_.Drain(worker.name());
  }

  void StrikeMaster() {
    if (!master_.up()) return;
    if (world_.OneIn(10)) return master_.Kill(AnyOf(referee_.scripts).first);
    world_.Probe("the master crashes");
    master_.Crash(/*power_lost=*/world_.OneIn(3));
    world_.After(world_.Between(1, 3000), [this] { master_.Start(); });
  }

  void Calm() {
    world_.stormy = false;
    for (auto& [name, worker] : fleet_) {
      worker.slowdown = 1;
      worker.disk_broken = false;
    }
  }

  bool AtRest() const {
    const auto finished = [&](const auto& job) { return master_.HasFinished(job.first); };
    const auto clean = [](const auto& worker) { return worker.second.clean(); };
    return master_.at_rest() && std::ranges::all_of(referee_.scripts, finished) &&
           std::ranges::all_of(fleet_, clean);
  }

  World world_;
  Referee referee_{world_};
  SimulatedMaster master_{world_, referee_};
  SimulatedWorker::Fleet fleet_;
};

}  // namespace

Millis Simulate(uint64_t seed, Probes& probes, bool traced) {
  return Simulation(seed, probes, traced).Run();
}

}  // namespace millrace::simulation
