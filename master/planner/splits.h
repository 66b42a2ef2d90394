// Cutting a job's input into the splits of its maps. Splits and their pieces are in input order.
#pragma once

#include <vector>

#include "master/planner/input.h"
#include "proto/task.pb.h"

namespace millrace {

// A map drains its combiner's table once, so a few large maps are fastest. The upper bound limits
// what a failure costs.
inline constexpr uint64_t kMinDefaultSplitSize = 4 << 20;
inline constexpr uint64_t kMaxDefaultSplitSize = 256 << 20;

struct Splits {
  std::vector<pb::Split> splits;
  uint64_t size = 0;  // What they were cut to, or 0.
};

// Cuts as the spec asks. By default the splits are equal, and fill the slots a whole number of
// times. Only cutting by lines reads the files.
absl::StatusOr<Splits> CutIntoSplits(const std::vector<InputFile>& files, const pb::JobSpec& spec,
                                     int slots);

}  // namespace millrace
