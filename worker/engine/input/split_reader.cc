#include "worker/engine/input/split_reader.h"

#include <algorithm>

#include "common/input_format.h"

namespace millrace {
namespace {

constexpr size_t kHeadLines = 25;
constexpr size_t kHeadBytes = 4 << 20;
constexpr size_t kProbeSize = 4 << 10;
// Past this, counting a record's line for an error would take too long.
constexpr uint64_t kMaxCountedBytes = uint64_t{1} << 30;
// A file that cannot be cut is sampled only at its start, so more is read there.
constexpr size_t kUncutSampleFactor = 32;

// Where the first record's end in `text` stops, if that is certain without seeing what follows.
std::optional<size_t> FindRecordEnd(std::string_view text, const std::string& delimiter) {
  if (!delimiter.empty()) {
    const size_t match = text.find(delimiter);
    if (match == text.npos) return std::nullopt;
    return match + delimiter.size();
  }
  const size_t end = std::min(text.find('\n'), text.find('\r'));
  if (end == text.npos || text.substr(end) == "\r") return std::nullopt;
  return end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
}

}  // namespace

SplitReader::SplitReader(const pb::Split& split, const pb::InputOptions& options,
                         uint32_t record_size, size_t sample_bytes)
    : split_(split), options_(options), record_size_(record_size), sample_bytes_(sample_bytes) {
  for (const pb::Piece& piece : split.pieces()) planned_bytes_ += piece.length();
}

Source SplitReader::SourceOf(uint64_t begin, uint64_t end, uint64_t likely_size) const {
  return {.path = piece_->path(),
          .name = piece_->path(),
          .range = {begin, end, begin + std::min(end - begin, likely_size), piece_->version()},
          .encoding = record_size_ == 0 ? options_.encoding() : "",
          .delimiter = options_.record_delimiter(),
          .record_size = record_size_};
}

absl::StatusOr<const mr::abi::File*> SplitReader::NextPiece() {
  bytes_ = bytes_read();
  block_ = {};
  reader_.reset();
  if (next_piece_ == split_.pieces_size()) return nullptr;
  piece_ = &split_.pieces(next_piece_++);
  file_ = {.path = std::string_view(piece_->path()),
           .offset = piece_->offset(),
           .length = piece_->length(),
           .tag = piece_->tag(),
           .job_output = piece_->job_output()};
  first_index_ = 0;
  records_before_.reset();

  const uint64_t planned_end = piece_->offset() + piece_->length();
  ASSIGN_OR_RETURN(begin_, FindRecordStart(piece_->offset(), planned_end));
  if (begin_ >= planned_end) return &file_;
  ASSIGN_OR_RETURN(const uint64_t end, FindRecordStart(planned_end, piece_->file_size()));
  size_t block_size = RecordReader::kBlockSize;
  if (sample_bytes_ != 0) {
    block_size = sample_bytes_ * (CanCut(piece_->path(), options_) ? 1 : kUncutSampleFactor);
  }
  const uint64_t likely_size = sample_bytes_ != 0 ? block_size : end - begin_;
  ASSIGN_OR_RETURN(reader_, RecordReader::Open(SourceOf(begin_, end, likely_size), block_size));
  return &file_;
}

// The first offset from `offset` on at which a record starts, or the file's size. It gives up, and
// returns `limit`, once the answer cannot be less than that.
absl::StatusOr<uint64_t> SplitReader::FindRecordStart(uint64_t offset, uint64_t limit) const {
  const uint64_t size = piece_->file_size();
  if (offset == 0 || offset == size) return offset;
  if (record_size_ != 0) {
    return std::min(size, (offset + record_size_ - 1) / record_size_ * record_size_);
  }

  // A record starts at `offset` itself if a record's end stops there.
  const std::string& delimiter = options_.record_delimiter();
  const size_t overlap = std::max<size_t>(delimiter.size(), 1);
  uint64_t text_offset = offset - std::min<uint64_t>(offset, overlap);
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(piece_->path()));
  ASSIGN_OR_RETURN(const auto file,
                   storage->Open(piece_->path(), SourceOf(text_offset, size, kProbeSize).range));
  std::string text;
  // Past the longest record, whichever piece owns that record reports it.
  while (text_offset < limit && text_offset < offset + 2 * kMaxRecordSize) {
    const size_t kept = text.size();
    text.resize(kept + kProbeSize);
    ASSIGN_OR_RETURN(const size_t more, file->Read(std::span(text).subspan(kept)));
    if (more == 0) return size;
    text.resize(kept + more);
    if (const auto end = FindRecordEnd(text, delimiter)) return text_offset + *end;
    const size_t dropped = text.size() - std::min(text.size(), overlap);
    text.erase(0, dropped);
    text_offset += dropped;
  }
  return limit;
}

absl::StatusOr<mr::abi::Head> SplitReader::ReadHead() {
  const Source whole = SourceOf(0, piece_->file_size(), 16 * kProbeSize);
  ASSIGN_OR_RETURN(head_, FileHead::Read(whole, kHeadLines + options_.header(), kHeadBytes));
  if (reader_ != nullptr) {
    ASSIGN_OR_RETURN(first_index_, CountRecordsBefore(head_.view().count));
  }
  return head_.view();
}

// How many records precede the piece. It may stop counting at `limit`.
absl::StatusOr<uint64_t> SplitReader::CountRecordsBefore(uint64_t limit) const {
  if (begin_ == 0) return 0;
  const bool all = limit == UINT64_MAX;
  Source source = SourceOf(0, begin_, all ? begin_ : 16 * kProbeSize);
  ASSIGN_OR_RETURN(
      const auto reader,
      RecordReader::Open(std::move(source), all ? RecordReader::kBlockSize : kProbeSize));
  while (true) {
    ASSIGN_OR_RETURN(const mr::abi::Block block, reader->Next());
    if (block.count == 0 || block.first_index + block.count >= limit) {
      return block.first_index + block.count;
    }
  }
}

absl::StatusOr<mr::abi::Block> SplitReader::NextBlock() {
  const bool sampled = sample_bytes_ != 0 && block_.count != 0;
  block_ = {};
  if (reader_ == nullptr || sampled) return block_;
  ASSIGN_OR_RETURN(block_, reader_->Next());
  records_ += block_.count;
  mr::abi::Block numbered = block_;
  numbered.first_index += first_index_;
  return numbered;
}

std::string SplitReader::Locate(size_t record) {
  if (!records_before_ && begin_ <= kMaxCountedBytes) {
    if (const auto count = CountRecordsBefore(UINT64_MAX); count.ok()) records_before_ = *count;
  }
  if (!records_before_) {
    return fmt::format("{}:byte {}", piece_->path(), block_.offset + block_.starts[record]);
  }
  return fmt::format("{}:{}", piece_->path(), *records_before_ + block_.first_index + record + 1);
}

double SplitReader::fraction_read() const {
  return planned_bytes_ == 0 ? 1
                             : std::min(1.0, static_cast<double>(bytes_read()) / planned_bytes_);
}

}  // namespace millrace
