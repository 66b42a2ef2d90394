// Tells the worker which record the job was on when it died.
#pragma once

#include "worker/engine/engine.h"

namespace millrace {

// From now on a fatal signal, even one from a stack overflow on the calling thread, or a call to
// exit() first writes the engine's current record to kLastRecordFd. The engine must never be
// destroyed.
void WriteLastRecordOnDeath(const Engine& engine);

}  // namespace millrace
