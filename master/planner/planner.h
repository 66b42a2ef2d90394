// Turns a submitted job into tasks: lists its input, cuts that into splits and counts its reducers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/status.h"
#include "proto/job.pb.h"
#include "proto/task.pb.h"

namespace millrace {

struct Plan {
  // One for each map, in input order. Empty input gives one split with no pieces.
  std::vector<pb::Split> splits;
  uint64_t input_size = 0;  // In bytes, as stored.
  uint64_t input_files = 0;
  uint64_t split_size = 0;  // What splits were cut to, in bytes; 0 if they were cut by lines.
  uint32_t reducers = 0;    // 0 if maps write the output.
  // For the job's summary, such as a large file that cannot be cut.
  std::vector<std::string> notes;
};

// `slots` is how many tasks the cluster runs at once, and may be 0. An error is a refusal, worded
// for the user. It waits on storage, so keep it off the master's loop. Any thread may call it.
absl::StatusOr<Plan> PlanJob(const pb::JobSpec& spec, const pb::JobInfo& info, int slots);

}  // namespace millrace
