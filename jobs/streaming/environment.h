// The environment variables of a task's commands.
#pragma once

#include "jobs/streaming/settings.h"

namespace millrace::streaming {

// Weakest first: the task's own, the job's properties, those that describe this attempt, and
// `requested`. Call it in BeginMap or on the reduce side.
Assignments MakeEnvironment(const Settings& settings, const Assignments& requested);

}  // namespace millrace::streaming
