// What follows from the end of an attempt: for its task, its job and its worker.
#pragma once

#include <string>

#include "master/scheduler/run.h"

namespace millrace {

// Takes a worker's report. One on an attempt that the job has given up changes nothing, which is
// why a worker that comes back from the dead cannot commit stale work.
void TakeResult(Run& run, Worker& worker, const pb::AttemptEnded& ended);

// How a site's worker went.
enum class Parting : uint8_t {
  kDismissed,
  kHungUp,
  kFellSilent,  // Connections to it hang rather than fail.
};

// Gives up the site's attempts and map outputs, at no cost to their tasks' attempts.
void LoseSite(Run& run, uint32_t site, Parting parting);

}  // namespace millrace
