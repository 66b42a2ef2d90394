// Checks what a user asks of a job. Every error is a refusal, worded for that user.
#pragma once

#include "common/status.h"
#include "proto/job.pb.h"

namespace millrace {

// What can be checked without knowing the job: the limits, and the shapes of names.
absl::Status CheckLimits(const pb::JobSpec& spec);

// Checks the parameters and side files against those that the job declares, and fills in every
// default that does not depend on the input. Parameters keep theirs in the plugin, which can then
// tell whether one was given. The default --memory is at most half of `slot_memory`.
absl::StatusOr<pb::JobSpec> CompleteSpec(pb::JobSpec spec, const pb::JobInfo& info,
                                         uint64_t slot_memory);

}  // namespace millrace
