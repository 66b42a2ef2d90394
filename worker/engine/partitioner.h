// Sorts a buffer of emitted records and divides it among the reducers.
#pragma once

#include <mr/abi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "common/status.h"
#include "proto/task.pb.h"
#include "worker/engine/sort.h"

namespace millrace {

// The stretch of the job's input that some records came from, as in pb::Splitter::position.
struct InputStretch {
  double begin = 0;
  double end = 0;
};

class Partitioner {
 public:
  Partitioner(const pb::Task& task, const mr::abi::Plugin& plugin)
      : task_(task), plugin_(plugin), sorter_(plugin.layout) {}

  // `buffer` holds records.size() records, end to end. Fills `records` with them, by partition and
  // then in order, and returns each partition's share. `scratch` is as for Sorter::Sort.
  absl::StatusOr<std::vector<Records>> Divide(const char* buffer, Records records,
                                              uint64_t* scratch, InputStretch stretch);

 private:
  std::vector<Records> CutAtSplitters(Records sorted, InputStretch stretch) const;
  absl::Status FindPartitions(Records records, std::span<uint32_t> partitions) const;
  absl::StatusOr<std::vector<Records>> Scatter(const char* buffer, Records records,
                                               uint64_t* scratch) const;

  const pb::Task& task_;
  const mr::abi::Plugin& plugin_;
  Sorter sorter_;
};

}  // namespace millrace
