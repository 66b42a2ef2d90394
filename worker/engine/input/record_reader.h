// Cuts a range of a file into records, a block at a time.
#pragma once

#include <mr/abi.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "common/storage/storage.h"

namespace millrace {

inline constexpr size_t kMaxRecordSize = 64 << 20;

// Some whole records of a file, and how to read them.
struct Source {
  std::string path;
  std::string name;  // For messages. Its ending tells the compression.
  ReadRange range;
  std::string encoding;
  std::string delimiter;     // Empty means LF, CRLF or CR.
  uint32_t record_size = 0;  // Or 0 for text.
};

// The blocks depend on the file's bytes alone, not on how they happen to arrive.
class RecordReader {
 public:
  // It reads `block_size` bytes at a time, or more for a longer record.
  static constexpr size_t kBlockSize = 128 << 10;
  static absl::StatusOr<std::unique_ptr<RecordReader>> Open(Source source,
                                                            size_t block_size = kBlockSize);

  // The block lasts until the next call, and is empty at the end. Its first_index counts from the
  // start of the range.
  absl::StatusOr<mr::abi::Block> Next();

  // Of the file itself, before any decoding.
  uint64_t bytes_read() const { return bytes_read_; }

 private:
  RecordReader(Source source, size_t block_size);

  char* data() const { return buffer_.get() + mr::abi::Block::kMargin; }
  absl::Status Fill();
  absl::Status CheckStart();
  size_t CutLines();
  size_t CutAtDelimiters();
  size_t CutFixed();
  absl::StatusOr<size_t> CutLastRecord();

  const Source source_;
  const size_t block_size_;
  uint64_t bytes_read_ = 0;
  std::unique_ptr<Reader> text_;
  bool ended_ = false;

  // [0, start_) has been handed out, [start_, scanned_) holds no record's end, and [scanned_,
  // size_) is new.
  std::unique_ptr<char, void (*)(void*)> buffer_;
  size_t capacity_ = 0;
  size_t start_ = 0;
  size_t scanned_ = 0;
  size_t size_ = 0;
  uint64_t offset_;  // Of the buffer in the text.
  uint64_t records_ = 0;
  bool after_cr_ = false;
  bool long_lines_ = false;
  std::unique_ptr<uint32_t[]> starts_;
  std::unique_ptr<uint32_t[]> ends_;
};

// A file's first lines, held in memory.
class FileHead {
 public:
  // Stops at `max_lines`, or after the line that passes `max_bytes`.
  static absl::StatusOr<FileHead> Read(const Source& source, size_t max_lines, size_t max_bytes);

  mr::abi::Head view() const { return {lines_.data(), lines_.size(), is_whole_file_}; }

 private:
  std::vector<char> text_;
  std::vector<mr::abi::Bytes> lines_;
  bool is_whole_file_ = false;
};

}  // namespace millrace
