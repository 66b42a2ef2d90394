// A reducer's partition: gathered from every map, and read back as one sorted stream.
//
// Fetched runs go to the task's buffer and, once that is full, to a spill file. Large runs on this
// worker's own disk are read where they lie.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/file.h"
#include "proto/task.pb.h"
#include "worker/engine/memory.h"
#include "worker/engine/merge.h"
#include "worker/engine/meter.h"
#include "worker/shuffle/fetch.h"

namespace millrace {

class ReduceInput : private FetchSink {
 public:
  ReduceInput(const pb::Task& task, const Layout& layout, std::span<char> buffer, Meter& meter);

  // Call once, before anything else.
  absl::Status Gather(Fetcher& fetcher);
  // The next records in order, or none at the end.
  absl::StatusOr<Records> Next();

  // How many records went to earlier reducers.
  uint64_t records_before() const { return records_before_; }
  // After an error, the maps whose output caused it.
  const std::vector<uint32_t>& lost_maps() const { return lost_maps_; }
  void Report(pb::TaskResult& result) const;

 private:
  // Where one map's runs are being copied, end to end.
  struct Copy {
    std::vector<Extent> runs;
    bool spilled = false;
    uint64_t start = 0;  // In the buffer, or in the spill file.
    uint64_t filled = 0;
  };
  struct Run {
    std::string_view bytes;
    std::optional<uint32_t> map;  // Unset once merged with others.
  };

  absl::Status Begin(uint32_t map, IndexRow row) override;
  absl::Status Append(uint32_t map, std::string_view bytes) override;
  absl::Status ReadLocal(uint32_t map);
  absl::Status ListCopiedRuns();
  absl::Status MergeNeighbours();
  absl::StatusOr<File> NewSpillFile() const;
  Merger MergerOf(std::span<const Run> runs) const;
  absl::Status Blame(const absl::Status& cause, const Merger& merger, std::span<const Run> runs);
  absl::Status Lose(uint32_t map, const absl::Status& cause);

  const pb::Task& task_;
  const Layout layout_;
  const std::span<char> buffer_;
  Meter& meter_;

  std::vector<Copy> copies_;  // By map.
  uint32_t maps_begun_ = 0;
  size_t buffer_used_ = 0;
  File spill_file_;
  std::vector<Mapping> mappings_;
  std::vector<Run> runs_;
  std::optional<Merger> merger_;
  std::vector<uint32_t> lost_maps_;

  uint64_t records_before_ = 0;
  uint64_t records_ = 0;
  uint64_t bytes_ = 0;
  uint64_t local_bytes_ = 0;
  uint64_t wire_bytes_ = 0;
  uint64_t spilled_bytes_ = 0;
};

}  // namespace millrace
