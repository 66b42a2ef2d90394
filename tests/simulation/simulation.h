// A whole cluster on one thread: the real scheduler, a few jobs, and a storm of faults from a seed.
#pragma once

#include <cstdint>

#include "tests/simulation/world.h"

namespace millrace::simulation {

// Throws the promise that was broken, if one was. Otherwise returns the simulated time at the end.
// With `traced` it prints all that happens.
Millis Simulate(uint64_t seed, Probes& probes, bool traced = false);

}  // namespace millrace::simulation
