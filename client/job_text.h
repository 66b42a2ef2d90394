// A job's status, in words. Each text is whole lines, and is safe on a terminal.
#pragma once

#include <string>

#include "proto/status.pb.h"

namespace millrace {

// A line for each stage with a bar, then one with the time taken and left.
std::string ProgressBars(const pb::JobStatus& job);

// The same on one line, for a log.
std::string ProgressLine(const pb::JobStatus& job);

// How the job stands or ended, its diagnosis, and its counters; or, if it failed, all that is known
// about why.
std::string Summary(const pb::JobStatus& job);

// Such as "running".
std::string StateName(const pb::JobStatus& job);

// Such as "map 3, attempt 2, on node1:7071".
std::string AttemptName(const pb::AttemptStatus& attempt);

// From its submission until its end, or until now.
std::string Age(const pb::JobStatus& job);

}  // namespace millrace
