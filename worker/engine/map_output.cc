#include "worker/engine/map_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/counters.h"
#include "worker/engine/memory.h"
#include "worker/engine/merge.h"
#include "worker/shuffle/paths.h"

namespace millrace {
namespace {

// A record's address and its sort entry, which are put after the records when it is time to sort.
constexpr size_t kBytesBesideRecord = 16;
constexpr size_t kGap = 64;

// A small buffer stays in the cache and sorts fastest, but each spill is one more run for every
// reducer to merge, and with many reducers a tiny one.
constexpr size_t kRunsPerReducer = 320;
constexpr size_t kBufferPerReducer = 256 << 10;
// With this many times its share of spills, the map merges them itself.
constexpr size_t kMaxShares = 5;

size_t FirstCapacity(const pb::Task& task) {
  uint64_t split_size = 0;
  for (const pb::Piece& piece : task.splits(0).pieces()) split_size += piece.length();
  const size_t wanted = split_size / kRunsPerReducer * task.maps();
  return std::max(std::clamp<size_t>(wanted, 4 << 20, 16 << 20),
                  kBufferPerReducer * task.reducers());
}

// The buffer doubles each time that the map has made this many.
size_t ShareOfSpills(const pb::Task& task) {
  return std::clamp<size_t>(kRunsPerReducer / task.maps(), 24, 80);
}

absl::StatusOr<File> CreateFile(const pb::Task& task) {
  return File::Open(MapOutputPath(task.local().work_dirs(), task.job_id(), task.attempt_id()),
                    O_RDWR | O_CREAT | O_EXCL, 0600);
}

}  // namespace

absl::StatusOr<std::unique_ptr<MapOutput>> MapOutput::Create(const pb::Task& task,
                                                             const mr::abi::Plugin& plugin,
                                                             std::span<char> buffer,
                                                             std::function<double()> fraction_read,
                                                             Meter& meter) {
  ASSIGN_OR_RETURN(File file, CreateFile(task));
  return std::unique_ptr<MapOutput>(
      new MapOutput(task, plugin, buffer, std::move(fraction_read), meter, std::move(file)));
}

MapOutput::MapOutput(const pb::Task& task, const mr::abi::Plugin& plugin, std::span<char> buffer,
                     std::function<double()> fraction_read, Meter& meter, File file)
    : task_(task),
      layout_(plugin.layout),
      buffer_(buffer),
      first_capacity_(FirstCapacity(task)),
      fraction_read_(std::move(fraction_read)),
      meter_(meter),
      file_(std::move(file)),
      writer_(file_, layout_),
      partitioner_(task, plugin),
      index_(task.reducers()),
      stretch_{.end = static_cast<double>(task.index())} {
  window_.at = window_.end = buffer_.data();
}

MapOutput::~MapOutput() {
  if (!finished_) unlink(file_.path().c_str());
}

size_t MapOutput::bytes_needed() const {
  return window_.at - buffer_.data() + kGap + records() * kBytesBesideRecord;
}

size_t MapOutput::capacity() const {
  const size_t doublings = std::min<size_t>(spills() / ShareOfSpills(task_), 16);
  return std::min(first_capacity_ << doublings, buffer_.size());
}

absl::Status MapOutput::Refill(size_t needed) {
  // The window must leave room to sort its records even if each is one byte.
  const auto room = [&] {
    return (capacity() - std::min(capacity(), bytes_needed())) / (1 + kBytesBesideRecord);
  };
  const bool full =
      room() < capacity() / 512 || bytes_needed() + needed + kBytesBesideRecord > capacity();
  if (full && records() > 0) {
    const uint64_t before = writer_.size();
    const bool forced = capacity() == buffer_.size();
    RETURN_IF_ERROR(Spill(fraction_read_()));
    if (forced) bytes_forced_out_ += writer_.size() - before;
  }
  window_.end = window_.at + std::max(needed, room());
  return absl::OkStatus();
}

absl::Status MapOutput::Spill(double fraction_read) {
  peak_ = std::max(peak_, bytes_needed());
  stretch_ = {stretch_.end, task_.index() + fraction_read};
  char* const spare = window_.at + kGap - reinterpret_cast<uintptr_t>(window_.at) % kGap;
  const Records all(reinterpret_cast<const char**>(spare), records());
  auto* const scratch = reinterpret_cast<uint64_t*>(spare) + all.size();
  ASSIGN_OR_RETURN(const std::vector<Records> partitions,
                   partitioner_.Divide(buffer_.data(), all, scratch, stretch_));

  uint64_t records_before = 0;
  for (size_t partition = 0; partition < partitions.size(); ++partition) {
    RETURN_IF_ERROR(writer_.Add(partitions[partition]));
    index_[partition].runs.push_back(writer_.EndRun());
    index_[partition].records_before += records_before;
    records_before += partitions[partition].size();
    meter_.Step();
  }
  records_spilled_ = window_.records;
  window_.at = window_.end = buffer_.data();
  return absl::OkStatus();
}

absl::Status MapOutput::Finish(pb::TaskResult& result) {
  if (records() > 0) RETURN_IF_ERROR(Spill(1));
  const uint64_t size = writer_.size();
  result.set_digest(writer_.digest());
  if (spills() > kMaxShares * ShareOfSpills(task_)) {
    bytes_forced_out_ = size;
    RETURN_IF_ERROR(MergeSpills());
  } else {
    RETURN_IF_ERROR(WriteIndex(writer_));
  }
  finished_ = true;
  (*result.mutable_counters())[counters::kMapOutputBytes] = size;
  (*result.mutable_counters())[counters::kSpilledBytes] = bytes_forced_out_;
  result.set_peak_memory(peak_);
  return absl::OkStatus();
}

// Replaces the file by one with a single run for each partition.
absl::Status MapOutput::MergeSpills() {
  RETURN_IF_ERROR(writer_.Flush());
  ASSIGN_OR_RETURN(const Mapping spills, Mapping::Of(file_, 0, writer_.size()));
  unlink(file_.path().c_str());
  ASSIGN_OR_RETURN(file_, CreateFile(task_));
  RunWriter merged(file_, layout_);
  for (IndexRow& row : index_) {
    std::vector<std::string_view> runs;
    runs.reserve(row.runs.size());
    for (const Extent& run : row.runs) runs.push_back(spills.view().substr(run.offset, run.size));
    ASSIGN_OR_RETURN(const Extent run, Merger(runs, layout_).WriteRun(merged, meter_));
    row.runs = {run};
  }
  return WriteIndex(merged);
}

absl::Status MapOutput::WriteIndex(RunWriter& writer) {
  RETURN_IF_ERROR(writer.Flush());
  return file_.Write(EncodeIndex(index_, task_.attempt_id(), writer.size()));
}

}  // namespace millrace
