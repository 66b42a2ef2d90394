// What mr-task does as it dies.
#pragma once

#include "worker/engine/engine.h"

namespace millrace {

// From now on a fatal signal, even one from a stack overflow on the calling thread, or a call to
// exit() first writes the engine's current record to kLastRecordFd, and kills the processes that
// the job started. The engine must never be destroyed.
void PrepareForDeath(const Engine& engine);

}  // namespace millrace
