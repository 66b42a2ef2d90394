#include "worker/shuffle/map_file.h"

#include <mr/bytes.h>
#include <xxhash.h>

namespace millrace {
namespace {

struct Footer {
  uint64_t index_offset;
  uint64_t row_size;
};

constexpr size_t kWord = sizeof(uint64_t);

template <class T>
void Append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

uint64_t Checksum(std::string_view row, RowId id) {
  return XXH3_64bits_withSeed(row.data(), row.size(), id.attempt_id * 1'000'003 + id.partition);
}

absl::Status Corrupt() { return absl::DataLossError("its index is corrupt"); }

}  // namespace

uint64_t IndexRow::bytes() const {
  uint64_t total = 0;
  for (const Extent& run : runs) total += run.size;
  return total;
}

std::string EncodeRow(const IndexRow& row, RowId id) {
  std::string bytes;
  Append(bytes, row.records_before);
  for (const Extent& run : row.runs) Append(bytes, run);
  Append(bytes, Checksum(bytes, id));
  return bytes;
}

absl::StatusOr<IndexRow> DecodeRow(std::string_view bytes, RowId id) {
  if (bytes.size() < 2 * kWord || bytes.size() % sizeof(Extent) != 0) return Corrupt();
  bytes.remove_suffix(kWord);
  if (mr::Load<uint64_t>(bytes.data() + bytes.size()) != Checksum(bytes, id)) return Corrupt();
  IndexRow row{.records_before = mr::Load<uint64_t>(bytes.data())};
  for (size_t at = kWord; at < bytes.size(); at += sizeof(Extent)) {
    row.runs.push_back({mr::Load<uint64_t>(&bytes[at]), mr::Load<uint64_t>(&bytes[at + kWord])});
  }
  return row;
}

std::string EncodeIndex(std::span<const IndexRow> rows, uint64_t attempt_id, uint64_t offset) {
  std::string bytes;
  for (uint32_t partition = 0; partition < rows.size(); ++partition) {
    bytes += EncodeRow(rows[partition], {attempt_id, partition});
  }
  Append(bytes, Footer{offset, bytes.size() / rows.size()});
  return bytes;
}

absl::StatusOr<IndexRow> ReadRow(const File& file, RowId id) {
  ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  Footer footer{};
  if (size < sizeof footer) return Corrupt();
  RETURN_IF_ERROR(
      file.ReadAt(size - sizeof footer, {reinterpret_cast<char*>(&footer), sizeof footer})
          .status());
  if (footer.index_offset > size || footer.row_size > kMaxRowSize) return Corrupt();

  std::string bytes(footer.row_size, '\0');
  RETURN_IF_ERROR(file.ReadAt(footer.index_offset + id.partition * bytes.size(), bytes).status());
  ASSIGN_OR_RETURN(IndexRow row, DecodeRow(bytes, id));
  for (const Extent& run : row.runs) {
    if (run.size > size || run.offset > size - run.size) return Corrupt();
  }
  return row;
}

}  // namespace millrace
