// The sampling stage of a total-order job: maps a little of the input at many places, and picks the
// keys that cut what was emitted into equal partitions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "proto/task.pb.h"
#include "worker/engine/record_sink.h"

namespace millrace {

// Where to sample. Only the first `bytes` or so of each piece are to be read.
struct SamplePlan {
  pb::Split split;
  std::vector<double> positions;  // Of each piece, as in pb::Splitter.
  size_t bytes = 0;
};

SamplePlan PlanSample(const pb::Task& task);

class Sampler : public RecordSink {
 public:
  // `position` tells where the record that is being mapped lies.
  Sampler(const mr::abi::Layout& layout, uint32_t reducers, std::function<double()> position)
      : layout_(layout), reducers_(reducers), position_(std::move(position)) {}

  absl::Status Refill(size_t needed) override;
  absl::Status Finish(pb::TaskResult& result) override;

 private:
  struct Sample {
    std::string key;
    double position;
  };

  void TakeRecords();
  void Keep(std::string_view key);

  const mr::abi::Layout layout_;
  const uint32_t reducers_;
  const std::function<double()> position_;
  std::string buffer_;
  double buffer_position_ = 0;
  std::vector<Sample> samples_;
  size_t sample_bytes_ = 0;
  uint64_t seen_ = 0;
  uint64_t stride_ = 1;  // One key in this many is kept.
};

}  // namespace millrace
