// Gathers a map's records, sorts them a buffer at a time, and writes its file (map_file.h).
//
// Each spill goes straight into that file and the reducers merge them all, so a record is normally
// written once. Spills depend on the records alone, so a map that runs again writes the same bytes.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "common/file.h"
#include "worker/engine/meter.h"
#include "worker/engine/partitioner.h"
#include "worker/engine/record_sink.h"
#include "worker/engine/run.h"

namespace millrace {

class MapOutput : public RecordSink {
 public:
  // An oversized record may use this much memory past the end of the buffer.
  static constexpr size_t kOverhang = kMaxEmittedSize + (1 << 20);

  // `fraction_read` tells how much of the split has been read. The file is removed unless Finish
  // succeeds.
  static absl::StatusOr<std::unique_ptr<MapOutput>> Create(const pb::Task& task,
                                                           const mr::abi::Plugin& plugin,
                                                           std::span<char> buffer,
                                                           std::function<double()> fraction_read,
                                                           Meter& meter);
  ~MapOutput() override;

  absl::Status Refill(size_t needed) override;
  absl::Status Finish(pb::TaskResult& result) override;

 private:
  MapOutput(const pb::Task& task, const mr::abi::Plugin& plugin, std::span<char> buffer,
            std::function<double()> fraction_read, Meter& meter, File file);

  size_t records() const { return window_.records - records_spilled_; }
  size_t spills() const { return index_.front().runs.size(); }
  size_t bytes_needed() const;
  size_t capacity() const;
  absl::Status Spill(double fraction_read);
  absl::Status MergeSpills();
  absl::Status WriteIndex(RunWriter& writer);

  const pb::Task& task_;
  const Layout layout_;
  const std::span<char> buffer_;
  const size_t first_capacity_;
  const std::function<double()> fraction_read_;
  Meter& meter_;
  File file_;
  RunWriter writer_;
  Partitioner partitioner_;

  std::vector<IndexRow> index_;
  InputStretch stretch_;
  uint64_t records_spilled_ = 0;
  uint64_t bytes_forced_out_ = 0;
  size_t peak_ = 0;
  bool finished_ = false;
};

}  // namespace millrace
