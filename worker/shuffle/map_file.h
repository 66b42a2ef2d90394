// The file that a map leaves for the reducers:
//
//   runs     for each spill, for each partition: sorted, checksummed blocks (worker/engine/run.h)
//   index    for each partition, one row: records before it, each spill's extent, a checksum
//   footer   where the index starts, and the size of a row
//
// Rows are of one size, so a reader of one partition never reads the rest of the index.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/file.h"
#include "common/status.h"

namespace millrace {

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// What one map holds for one reducer.
struct IndexRow {
  uint64_t records_before = 0;  // Emitted to earlier partitions.
  std::vector<Extent> runs;     // One for each spill, in input order. Some may be empty.

  uint64_t bytes() const;
};

// Names a row. Its checksum covers this, so a row from another file or place is noticed.
struct RowId {
  uint64_t attempt_id = 0;
  uint32_t partition = 0;
};

inline constexpr size_t kMaxRowSize = 1 << 20;

std::string EncodeRow(const IndexRow& row, RowId id);
absl::StatusOr<IndexRow> DecodeRow(std::string_view bytes, RowId id);

// The index and footer, to be written at `offset`.
std::string EncodeIndex(std::span<const IndexRow> rows, uint64_t attempt_id, uint64_t offset);

// The row's extents lie within the file.
absl::StatusOr<IndexRow> ReadRow(const File& file, RowId id);

}  // namespace millrace
