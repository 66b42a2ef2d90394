// Says what is wrong with a job.
#pragma once

#include <string>

#include "proto/status.pb.h"

namespace millrace {

// Zero if the job has no counter of that name.
int64_t Counter(const pb::JobStatus& job, const char* name);

// One sentence on why the job failed, waits or is slow, and what would help; empty if nothing is
// wrong. It is one line of printable UTF-8, whatever the job's own text holds.
std::string Diagnose(const pb::JobStatus& job);

}  // namespace millrace
