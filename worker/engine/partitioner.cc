#include "worker/engine/partitioner.h"

#include <algorithm>

#include "worker/engine/hash.h"

namespace millrace {
namespace {

using mr::abi::ParseRecord;

// Fills `records` from the buffer, and returns where the next one starts.
const char* ListRecords(const char* buffer, const Layout layout, Records records) {
  for (const char*& record : records) {
    __builtin_prefetch(buffer + 2048);
    record = std::exchange(buffer, ParseRecord(buffer, layout).end());
  }
  return buffer;
}

}  // namespace

absl::StatusOr<std::vector<Records>> Partitioner::Divide(const char* buffer, Records records,
                                                         uint64_t* scratch, InputStretch stretch) {
  if (plugin_.total_order || task_.reducers() == 1) {
    ListRecords(buffer, plugin_.layout, records);
    sorter_.Sort(records, scratch);
    return CutAtSplitters(records, stretch);
  }
  ASSIGN_OR_RETURN(std::vector<Records> partitions, Scatter(buffer, records, scratch));
  for (const Records partition : partitions) {
    sorter_.Sort(partition, scratch + (partition.data() - records.data()));
  }
  return partitions;
}

std::vector<Records> Partitioner::CutAtSplitters(Records sorted, InputStretch stretch) const {
  const auto key_of = [&](const char* record) { return ParseRecord(record, plugin_.layout).key(); };
  const bool keys_stay_whole = plugin_.groups || plugin_.layout.sort_values;
  std::vector<Records> partitions;
  auto begin = sorted.begin();
  for (const pb::Splitter& splitter : task_.splitters()) {
    // Records with the splitter's own key are in input order, so they are cut where it falls there.
    const auto equal =
        std::ranges::equal_range(sorted, std::string_view(splitter.key()), {}, key_of);
    double share = 1;
    if (!keys_stay_whole && splitter.position() <= stretch.begin) {
      share = 0;
    } else if (!keys_stay_whole && splitter.position() < stretch.end) {
      share = (splitter.position() - stretch.begin) / (stretch.end - stretch.begin);
    }
    const auto end = equal.begin() + static_cast<size_t>(share * equal.size());
    partitions.emplace_back(std::exchange(begin, end), end);
  }
  partitions.emplace_back(begin, sorted.end());
  partitions.resize(task_.reducers());
  return partitions;
}

absl::Status Partitioner::FindPartitions(Records records, std::span<uint32_t> partitions) const {
  const uint32_t reducers = task_.reducers();
  if (plugin_.partition == nullptr) {
    for (size_t i = 0; i < records.size(); ++i) {
      partitions[i] = HashPartition(ParseRecord(records[i], plugin_.layout).key(), reducers);
    }
    return absl::OkStatus();
  }
  if (!plugin_.partition(records.data(), records.size(), partitions.data())) {
    return Unavailable("the job's Partition failed");
  }
  for (const uint32_t partition : partitions.first(records.size())) {
    if (partition >= reducers) {
      return Invalid("the job's Partition returned {}, but it must return 0 to {}",
                     static_cast<int>(partition), reducers - 1);
    }
  }
  return absl::OkStatus();
}

// A counting sort by partition.
absl::StatusOr<std::vector<Records>> Partitioner::Scatter(const char* buffer, Records records,
                                                          uint64_t* scratch) const {
  constexpr size_t kChunk = 256;
  constexpr int kOffsetBits = 44;
  std::vector<size_t> sizes(task_.reducers());
  const char* next = buffer;
  for (size_t done = 0; done < records.size(); done += kChunk) {
    const Records chunk = records.first(std::min(kChunk, records.size() - done));
    uint32_t partitions[kChunk];
    next = ListRecords(next, plugin_.layout, chunk);
    RETURN_IF_ERROR(FindPartitions(chunk, partitions));
    for (size_t i = 0; i < chunk.size(); ++i) {
      scratch[done + i] = uint64_t{partitions[i]} << kOffsetBits | (chunk[i] - buffer);
      ++sizes[partitions[i]];
    }
  }

  std::vector<Records> partitions;
  std::vector<const char**> places;
  for (Records rest = records; const size_t size : sizes) {
    partitions.push_back(rest.first(size));
    places.push_back(rest.data());
    rest = rest.subspan(size);
  }
  for (const uint64_t entry : std::span(scratch, records.size())) {
    *places[entry >> kOffsetBits]++ = buffer + entry % (uint64_t{1} << kOffsetBits);
  }
  return partitions;
}

}  // namespace millrace
