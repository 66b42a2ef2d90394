// Runs job code in this very process, so that a debugger's breakpoints are hit.
#pragma once

#include <memory>

#include "worker/agent/runner.h"

namespace millrace {

// Its attempts cannot be killed or timed out, and a crash is the whole process's. It changes the
// working folder while one runs, so a process may have only one.
std::unique_ptr<Runner> MakeDebugRunner();

}  // namespace millrace
