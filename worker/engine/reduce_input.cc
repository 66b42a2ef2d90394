#include "worker/engine/reduce_input.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/counters.h"
#include "worker/shuffle/paths.h"

namespace millrace {
namespace {

// More runs than this are first merged in groups.
constexpr size_t kMaxFanIn = 1024;
// A mapping costs more than a small copy, and a process may have only so many.
constexpr uint64_t kMinMappedRun = 64 << 10;
constexpr size_t kMaxMappings = 20'000;
// The shuffle's part in a reducer's progress.
constexpr double kShuffleShare = 0.3;

}  // namespace

ReduceInput::ReduceInput(const pb::Task& task, const Layout& layout, std::span<char> buffer,
                         Meter& meter)
    : task_(task), layout_(layout), buffer_(buffer), meter_(meter), copies_(task.maps()) {}

absl::Status ReduceInput::Gather(Fetcher& fetcher) {
  const pb::MapLocations& locations = task_.map_locations();
  Fetcher::Outcome fetched = fetcher.Fetch(task_, *this);
  wire_bytes_ = fetched.wire_bytes;
  lost_maps_ = std::move(fetched.lost_maps);
  RETURN_IF_ERROR(fetched.status);
  for (uint32_t map = 0; map < task_.maps(); ++map) {
    if (locations.urls(locations.servers(map)) == task_.local().shuffle_url()) {
      RETURN_IF_ERROR(ReadLocal(map));
    }
  }
  RETURN_IF_ERROR(ListCopiedRuns());
  std::erase_if(runs_, [](const Run& run) { return run.bytes.empty(); });
  std::ranges::stable_sort(runs_, {}, &Run::map);
  while (runs_.size() > kMaxFanIn) RETURN_IF_ERROR(MergeNeighbours());
  merger_.emplace(MergerOf(runs_));
  return absl::OkStatus();
}

absl::Status ReduceInput::Begin(uint32_t map, IndexRow row) {
  const uint64_t size = row.bytes();
  records_before_ += row.records_before;
  bytes_ += size;
  meter_.Set(pb::SHUFFLING, kShuffleShare * maps_begun_++ / task_.maps());

  Copy& copy = copies_[map];
  copy.runs = std::move(row.runs);
  copy.spilled = size > buffer_.size() - buffer_used_;
  if (!copy.spilled) {
    copy.start = std::exchange(buffer_used_, buffer_used_ + size);
    return absl::OkStatus();
  }
  copy.start = std::exchange(spilled_bytes_, spilled_bytes_ + size);
  if (spill_file_.fd() < 0) {
    ASSIGN_OR_RETURN(spill_file_, NewSpillFile());
  }
  return absl::OkStatus();
}

absl::Status ReduceInput::Append(uint32_t map, std::string_view bytes) {
  meter_.Step();
  Copy& copy = copies_[map];
  const uint64_t offset = copy.start + std::exchange(copy.filled, copy.filled + bytes.size());
  if (!copy.spilled) {
    bytes.copy(&buffer_[offset], bytes.size());
    return absl::OkStatus();
  }
  if (lseek(spill_file_.fd(), offset, SEEK_SET) < 0) return SystemError("cannot seek in a spill");
  return spill_file_.Write(bytes);
}

absl::Status ReduceInput::ReadLocal(uint32_t map) {
  const RowId id{task_.map_locations().attempts(map), task_.index()};
  const absl::StatusOr<File> file =
      File::Open(MapOutputPath(task_.local().work_dirs(), task_.job_id(), id.attempt_id), O_RDONLY);
  const absl::StatusOr<IndexRow> row = file.ok() ? ReadRow(*file, id) : file.status();
  if (!row.ok()) return Lose(map, row.status());
  local_bytes_ += row->bytes();

  const bool in_place = row->bytes() >= kMinMappedRun * row->runs.size() &&
                        mappings_.size() + row->runs.size() <= kMaxMappings;
  RETURN_IF_ERROR(Begin(map, in_place ? IndexRow{row->records_before} : *row));
  for (const Extent& run : row->runs) {
    if (in_place) {
      absl::StatusOr<Mapping> mapping = Mapping::Of(*file, run.offset, run.size);
      if (!mapping.ok()) return Lose(map, mapping.status());
      runs_.push_back({mappings_.emplace_back(*std::move(mapping)).view(), map});
      bytes_ += run.size;
      continue;
    }
    char chunk[kMinMappedRun];
    for (uint64_t done = 0; done < run.size; done += sizeof chunk) {
      const std::span<char> part(chunk, std::min<uint64_t>(sizeof chunk, run.size - done));
      // If the file has shrunk, the checksums will say so.
      if (const auto read = file->ReadAt(run.offset + done, part); !read.ok()) {
        return Lose(map, read.status());
      }
      RETURN_IF_ERROR(Append(map, {part.data(), part.size()}));
    }
  }
  return absl::OkStatus();
}

absl::Status ReduceInput::ListCopiedRuns() {
  ASSIGN_OR_RETURN(Mapping spill, Mapping::Of(spill_file_, 0, spilled_bytes_));
  for (uint32_t map = 0; map < copies_.size(); ++map) {
    const Copy& copy = copies_[map];
    const char* next = (copy.spilled ? spill.bytes() : buffer_).data() + copy.start;
    for (const Extent& run : copy.runs) {
      runs_.push_back({{std::exchange(next, next + run.size), run.size}, map});
    }
  }
  mappings_.push_back(std::move(spill));
  spill_file_ = {};
  copies_ = {};
  return absl::OkStatus();
}

// Only neighbours are merged, which keeps equal keys in input order.
absl::Status ReduceInput::MergeNeighbours() {
  constexpr size_t kGroup = 64;
  ASSIGN_OR_RETURN(const File file, NewSpillFile());
  RunWriter writer(file, layout_);
  std::vector<Extent> merged;
  std::span<const Run> rest = runs_;
  while (!rest.empty() && merged.size() + rest.size() > kMaxFanIn) {
    const std::span<const Run> group = rest.first(std::min(kGroup, rest.size()));
    Merger merger = MergerOf(group);
    const absl::StatusOr<Extent> run = merger.WriteRun(writer, meter_);
    if (!run.ok()) return Blame(run.status(), merger, group);
    merged.push_back(*run);
    rest = rest.subspan(group.size());
  }
  RETURN_IF_ERROR(writer.Flush());
  spilled_bytes_ += writer.size();

  ASSIGN_OR_RETURN(Mapping mapping, Mapping::Of(file, 0, writer.size()));
  std::vector<Run> runs;
  runs.reserve(merged.size() + rest.size());
  for (const Extent& run : merged) runs.push_back({mapping.view().substr(run.offset, run.size)});
  runs.insert(runs.end(), rest.begin(), rest.end());
  runs_ = std::move(runs);
  mappings_.push_back(std::move(mapping));
  return absl::OkStatus();
}

absl::StatusOr<Records> ReduceInput::Next() {
  absl::StatusOr<Records> batch = merger_->Next();
  if (!batch.ok()) return Blame(batch.status(), *merger_, runs_);
  records_ += batch->size();
  const double read = std::min(1.0, merger_->bytes_read() / (bytes_ + 1.0));
  meter_.Set(pb::REDUCING, kShuffleShare + (1 - kShuffleShare) * read);
  return batch;
}

// It has no name, so it goes when it is closed and unmapped, even after a crash.
absl::StatusOr<File> ReduceInput::NewSpillFile() const {
  ASSIGN_OR_RETURN(File file, File::Open(task_.local().scratch_dir() + "/.spill",
                                         O_RDWR | O_CREAT | O_EXCL, 0600));
  unlink(file.path().c_str());
  return file;
}

Merger ReduceInput::MergerOf(std::span<const Run> runs) const {
  std::vector<std::string_view> bytes;
  for (const Run& run : runs) bytes.push_back(run.bytes);
  return Merger(bytes, layout_);
}

absl::Status ReduceInput::Blame(const absl::Status& cause, const Merger& merger,
                                std::span<const Run> runs) {
  if (!merger.corrupt_run() || !runs[*merger.corrupt_run()].map) return cause;
  return Lose(*runs[*merger.corrupt_run()].map, cause);
}

absl::Status ReduceInput::Lose(uint32_t map, const absl::Status& cause) {
  lost_maps_.push_back(map);
  return Unavailable("cannot use the output of map {}: {}", map, Message(cause));
}

void ReduceInput::Report(pb::TaskResult& result) const {
  auto& counts = *result.mutable_counters();
  counts[counters::kReduceInputRecords] = records_;
  counts[counters::kReduceInputBytes] = bytes_;
  counts[counters::kShuffleHttpBytes] = wire_bytes_;
  counts[counters::kShuffleLocalBytes] = local_bytes_;
  counts[counters::kSpilledBytes] = spilled_bytes_;
  result.set_peak_memory(buffer_used_);
}

}  // namespace millrace
