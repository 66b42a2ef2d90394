// Does the scheduler's work on storage: planning jobs, and committing or aborting their output.
#pragma once

#include "common/status.h"
#include "master/scheduler/effects.h"

namespace millrace {

// Returns the answer for Scheduler::EndChore. It waits on storage, and any thread may call it.
absl::StatusOr<pb::Change> DoChore(const Chore& chore);

}  // namespace millrace
