// Simulated time and chance, and a network made of them.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>

#include "master/scheduler/effects.h"

namespace millrace::simulation {

// How often each rare path was taken, by name.
using Probes = std::map<std::string, int>;

// Throws if the promise is broken.
inline void Require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

class World {
 public:
  World(uint64_t seed, Probes& probes, bool traced)
      : random_(seed), probes_(probes), traced_(traced) {}

  Millis now() const { return now_; }
  void After(Millis delay, std::function<void()> event) {
    agenda_.emplace(now_ + delay, std::move(event));
  }
  void Step() {
    auto next = agenda_.extract(agenda_.begin());
    now_ = next.key();
    next.mapped()();
  }

  // Both ends are included.
  int64_t Between(int64_t least, int64_t most) { return least + random_() % (most - least + 1); }
  bool OneIn(int64_t n) { return Between(1, n) == 1; }

  void Probe(const std::string& path) {
    ++probes_[path];
    if (traced_) Trace(path);
  }
  bool traced() const { return traced_; }
  void Trace(const std::string& line) const { fmt::print("{:>7} {}\n", now_, line); }

  // While it is set, things may go wrong by themselves.
  bool stormy = true;

 private:
  Millis now_ = 1;
  std::multimap<Millis, std::function<void()>> agenda_;  // Ties keep their order.
  std::mt19937_64 random_;
  Probes& probes_;
  bool traced_;
};

// A stream between a worker and the master. Messages keep their order, but may be late. Once it is
// cut, those on their way are lost, and each end finds out in its own time.
struct Wire {
  StreamId id = 0;
  bool cut = false;
  std::function<void(const pb::MasterMessage&)> to_worker;
  std::function<void()> worker_notices_cut;
  Millis last_up_at = 0;
  Millis last_down_at = 0;
};

// Runs `arrive` once the message has crossed. `last_at` is the wire's field for that direction.
inline void Cross(World& world, const std::shared_ptr<Wire>& wire, Millis& last_at,
                  std::function<void()> arrive) {
  const Millis delay = world.Between(0, world.stormy && world.OneIn(100) ? 3000 : 5);
  last_at = std::max(last_at, world.now() + delay);
  world.After(last_at - world.now(), [wire, arrive = std::move(arrive)] {
    if (!wire->cut) arrive();
  });
}

}  // namespace millrace::simulation
