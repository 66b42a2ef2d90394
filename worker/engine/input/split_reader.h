// Reads a split's records, piece by piece, and knows where each one came from.
#pragma once

#include <mr/abi.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "proto/task.pb.h"
#include "worker/engine/input/record_reader.h"

namespace millrace {

class SplitReader {
 public:
  // With `sample_bytes`, it reads only about that much of each piece.
  SplitReader(const pb::Split& split, const pb::InputOptions& options, uint32_t record_size,
              size_t sample_bytes = 0);

  // Moves to the next piece. Null at the end.
  absl::StatusOr<const mr::abi::File*> NextPiece();
  // The first lines of the current piece's file. From then on, blocks number the lines among those.
  absl::StatusOr<mr::abi::Head> ReadHead();
  // The current piece's next records. Empty at its end.
  absl::StatusOr<mr::abi::Block> NextBlock();

  // "FILE:LINE" for a record of the current block. Far into a file it gives the byte instead.
  std::string Locate(size_t record);

  const mr::abi::File& file() const { return file_; }
  const mr::abi::Block& block() const { return block_; }
  int piece_index() const { return next_piece_ - 1; }
  uint64_t records_read() const { return records_; }
  uint64_t bytes_read() const { return bytes_ + (reader_ ? reader_->bytes_read() : 0); }
  double fraction_read() const;

 private:
  Source SourceOf(uint64_t begin, uint64_t end, uint64_t likely_size) const;
  absl::StatusOr<uint64_t> FindRecordStart(uint64_t offset, uint64_t limit) const;
  absl::StatusOr<uint64_t> CountRecordsBefore(uint64_t limit) const;

  const pb::Split& split_;
  const pb::InputOptions& options_;
  const uint32_t record_size_;
  const size_t sample_bytes_;
  uint64_t planned_bytes_ = 0;
  uint64_t bytes_ = 0;  // Of earlier pieces.
  uint64_t records_ = 0;
  int next_piece_ = 0;

  const pb::Piece* piece_ = nullptr;
  mr::abi::File file_;
  uint64_t begin_ = 0;  // Of the piece's first record.
  std::unique_ptr<RecordReader> reader_;
  FileHead head_;
  uint64_t first_index_ = 0;                // For blocks: exact only within the head.
  std::optional<uint64_t> records_before_;  // Exact, once an error has needed it.
  mr::abi::Block block_;
};

}  // namespace millrace
