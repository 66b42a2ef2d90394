#include "worker/engine/run.h"

#include <mr/bytes.h>

#include <algorithm>

#include "worker/engine/hash.h"

namespace millrace {
namespace {

using mr::abi::kMaxRecordHeader;
using mr::abi::kVariable;
using mr::abi::ParseRecord;

// A merge holds a block's worth of addresses for each run, so blocks are small.
constexpr size_t kBlockSize = 32 << 10;
constexpr size_t kBlockRecords = 2048;

struct BlockHeader {
  uint32_t size;
  uint32_t count;
  uint64_t checksum;
};

uint64_t BlockChecksum(std::string_view records, uint32_t count) {
  return Checksum(records) ^ (records.size() << 32 | count);
}

MR_INLINE size_t RecordSize(const char* record, const Layout& layout) {
  const mr::abi::Record parsed = ParseRecord(record, layout);
  return parsed.bytes - record + parsed.key_size + parsed.value_size;
}

// Fills `records`, and returns whether they take up exactly `bytes`.
bool FindRecords(std::string_view bytes, const Layout layout, Records records) {
  if (layout.key_width != kVariable && layout.value_width != kVariable) {
    const size_t width = layout.key_width + layout.value_width;
    if (bytes.size() != width * records.size()) return false;
    for (size_t i = 0; i < records.size(); ++i) records[i] = bytes.data() + i * width;
    return true;
  }
  size_t at = 0;
  for (const char*& record : records) {
    if (at >= bytes.size()) return false;
    record = &bytes[at];
    if (bytes.size() - at >= kMaxRecordHeader) [[likely]] {
      at += RecordSize(record, layout);
    } else {
      char padded[kMaxRecordHeader] = {};
      bytes.copy(padded, sizeof padded, at);
      at += RecordSize(padded, layout);
    }
  }
  return at == bytes.size();
}

}  // namespace

RunWriter::RunWriter(const File& file, const Layout& layout)
    : layout_(layout), spool_([&file](std::string_view bytes) { return file.Write(bytes); }) {}

absl::Status RunWriter::Add(Records records) {
  while (!records.empty()) {
    ASSIGN_OR_RETURN(const size_t taken, AddBlock(records));
    records = records.subspan(taken);
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> RunWriter::AddBlock(Records records) {
  constexpr size_t kPrefetchAhead = 24;
  const Layout layout = layout_;
  const size_t capacity = std::max(kBlockSize, RecordSize(records.front(), layout));
  RETURN_IF_ERROR(spool_.Reserve(sizeof(BlockHeader) + capacity));
  char* const start = spool_.window().at + sizeof(BlockHeader);

  char* to = start;
  uint32_t count = 0;
  for (const size_t most = std::min(records.size(), kBlockRecords); count < most; ++count) {
    const size_t size = RecordSize(records[count], layout);
    if (to - start + size > capacity) break;
    // A later record is likely to be of about this size.
    const char* const later = records[std::min(count + kPrefetchAhead, records.size() - 1)];
    __builtin_prefetch(later);
    __builtin_prefetch(later + std::min<size_t>(size, 64));
    __builtin_prefetch(later + std::min<size_t>(size, 128));
    to = mr::CopyLoosely(to, records[count], size);
  }

  const auto size = static_cast<uint32_t>(to - start);
  const BlockHeader header{size, count, BlockChecksum({start, size}, count)};
  mr::Store(spool_.window().at, header);
  spool_.window().at = to;
  AddToDigest(header.checksum);
  return count;
}

Extent RunWriter::EndRun() {
  const Extent run{run_start_, size() - run_start_};
  run_start_ = size();
  AddToDigest(run.size);
  return run;
}

void RunWriter::AddToDigest(uint64_t value) {
  const uint64_t both[] = {digest_, value};
  digest_ = Checksum({reinterpret_cast<const char*>(both), sizeof both});
}

bool ReadBlock(std::string_view& run, const Layout& layout, std::vector<const char*>& records) {
  if (run.size() < sizeof(BlockHeader)) return false;
  const auto [size, count, checksum] = mr::Load<BlockHeader>(run.data());
  const std::string_view bytes = run.substr(sizeof(BlockHeader), size);
  if (bytes.size() != size || count == 0 || count > kBlockRecords ||
      BlockChecksum(bytes, count) != checksum) {
    return false;
  }
  run.remove_prefix(sizeof(BlockHeader) + size);
  records.resize(records.size() + count);
  return FindRecords(bytes, layout, Records(records).last(count));
}

}  // namespace millrace
