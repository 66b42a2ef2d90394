// Runs one job from start to end, for any command line that can describe one.
#pragma once

#include "client/cluster_settings.h"
#include "client/outcome.h"
#include "client/reporter.h"
#include "client/submission.h"

namespace millrace {

// It takes over Ctrl-C, so call it before any thread starts. A detached job's outcome is a success
// that holds only its id and its page.
Outcome RunJob(const ClusterSettings& cluster, const JobRequest& request, Reporter& reporter);

}  // namespace millrace
