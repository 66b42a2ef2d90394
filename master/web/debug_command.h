// Reproducing a cluster's failure on one's own machine.
#pragma once

#include <string>

#include "proto/status.pb.h"

namespace millrace {

// A shell command that runs the job again in one process. If a map failed, it reads only that map's
// files. It writes to standard output, so it cannot harm the job's own output.
std::string DebugCommand(const pb::JobStatus& job);

}  // namespace millrace
