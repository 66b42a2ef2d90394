// SEED=N replays one seed and prints all that happens. SEEDS=N runs that many in place of 10,000.
#include "tests/simulation/simulation.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace millrace::simulation {
namespace {

constexpr const char* kRarePaths[] = {
    "a backup loses",
    "a backup wins",
    "a commit is repeated",
    "a job ends as FAILED",
    "a job ends as KILLED",
    "a job ends as SUCCEEDED",
    "a job is taken up after a restart",
    "a reducer finds an output unreadable",
    "a reducer is freed from a silent worker",
    "a stale success arrives",
    "a worker comes back with its outputs",
    "a worker falls silent",
    "a worker is drained",
    "a worker is set aside",
    "an assignment or a result is lost",
    "an attempt is lost with its worker",
    "an expected worker is replaced",
    "bad records are listed",
    "outputs are lost with their worker",
    "sampling is redone",
    "the journal loses its tail",
    "the master crashes",
    "the reducers start again",
};

TEST(Simulation, KeepsItsPromisesThroughEveryStorm) {
  Probes probes;
  if (const char* seed = std::getenv("SEED")) {
    Simulate(std::stoull(seed), probes, /*traced=*/true);
    return;
  }
  const char* wanted = std::getenv("SEEDS");
  const uint64_t seeds = wanted == nullptr ? 10'000 : std::stoull(wanted);
  for (uint64_t seed = 1; seed <= seeds; ++seed) {
    try {
      Simulate(seed, probes);
    } catch (const std::exception& broken) {
      FAIL() << "SEED=" << seed << " breaks the promise: " << broken.what();
    }
  }
  for (const char* path : kRarePaths) {
    fmt::print("{:>7} {}\n", probes[path], path);
    EXPECT_GT(probes[path], 0) << "never reached: " << path;
  }
}

TEST(Simulation, RepeatsItselfForTheSameSeed) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Probes first;
    Probes second;
    EXPECT_EQ(Simulate(seed, first), Simulate(seed, second)) << seed;
    EXPECT_EQ(first, second) << seed;
  }
}

}  // namespace
}  // namespace millrace::simulation
