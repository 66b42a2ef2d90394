#include "worker/engine/input/record_reader.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "common/input_format.h"
#include "common/text.h"
#include "worker/engine/input/decode.h"
#include "worker/engine/input/scan.h"

namespace millrace {
namespace {

static_assert(mr::abi::Block::kSlack <= kScanSlack);

// A decoder needs room for a whole character.
constexpr size_t kMinRead = 16;
constexpr size_t kMinBlockSize = 256;

// Fills all but the last few bytes of `buffer`, unless the reader ends. Returns how many it read.
absl::StatusOr<size_t> ReadFully(Reader& reader, std::span<char> buffer, size_t may_leave) {
  size_t size = 0;
  while (buffer.size() - size > may_leave) {
    ASSIGN_OR_RETURN(const size_t more, reader.Read(buffer.subspan(size)));
    if (more == 0) break;
    size += more;
  }
  return size;
}

// Counts a file's bytes, and hides how a network happened to cut them up.
class SteadyReader : public Reader {
 public:
  SteadyReader(std::unique_ptr<Reader> file, uint64_t& count)
      : file_(std::move(file)), count_(count) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    ASSIGN_OR_RETURN(const size_t size, ReadFully(*file_, buffer, 0));
    count_ += size;
    return size;
  }

 private:
  std::unique_ptr<Reader> file_;
  uint64_t& count_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RecordReader>> RecordReader::Open(Source source, size_t block_size) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(source.path));
  ASSIGN_OR_RETURN(std::unique_ptr<Reader> file, storage->Open(source.path, source.range));
  const Compression compression = CompressionOf(source.name);
  if (compression == Compression::kNone) {
    block_size =
        std::min<uint64_t>(block_size, source.range.end - source.range.begin + kMinBlockSize);
  }
  std::unique_ptr<RecordReader> reader(new RecordReader(std::move(source), block_size));
  const Source& from = reader->source_;
  reader->text_ = Decompress(std::make_unique<SteadyReader>(std::move(file), reader->bytes_read_),
                             compression, from.name);
  if (!from.encoding.empty()) {
    ASSIGN_OR_RETURN(reader->text_, ConvertToUtf8(std::move(reader->text_), from.encoding,
                                                  from.name, from.range.begin));
  }
  return reader;
}

RecordReader::RecordReader(Source source, size_t block_size)
    : source_(std::move(source)),
      block_size_(std::max(block_size, kMinBlockSize)),
      buffer_(nullptr, std::free),
      offset_(source_.range.begin),
      starts_(std::make_unique_for_overwrite<uint32_t[]>(block_size_ + kScanSlack)),
      ends_(std::make_unique_for_overwrite<uint32_t[]>(block_size_ + kScanSlack)) {}

absl::StatusOr<mr::abi::Block> RecordReader::Next() {
  size_t count = 0;
  while (count == 0 && !ended_) {
    RETURN_IF_ERROR(Fill());
    count = source_.record_size != 0    ? CutFixed()
            : source_.delimiter.empty() ? CutLines()
                                        : CutAtDelimiters();
    // Only a block's first record can be longer than the block.
    const size_t longest = count > 0 ? ends_[0] - starts_[0] : scanned_ - start_;
    if (longest > kMaxRecordSize) {
      return Invalid(
          "{}: the record at byte {} is longer than the limit of {}; if its records end some other "
          "way, give --record-delimiter",
          source_.name, offset_, FormatBytes(kMaxRecordSize));
    }
  }
  if (count == 0) {
    ASSIGN_OR_RETURN(count, CutLastRecord());
  }
  return mr::abi::Block{data(), starts_.get(), ends_.get(),
                        count,  offset_,       std::exchange(records_, records_ + count)};
}

// Drops what has been handed out, and reads on.
absl::Status RecordReader::Fill() {
  if (start_ > 0) std::memmove(data(), data() + start_, size_ - start_);
  offset_ += start_;
  scanned_ -= start_;
  size_ -= std::exchange(start_, 0);
  if (size_ + block_size_ > capacity_) {
    // A large buffer grows in place, and only the part that is used takes up memory.
    capacity_ = 2 * size_ + block_size_;
    buffer_.reset(static_cast<char*>(
        std::realloc(buffer_.release(), mr::abi::Block::kMargin + capacity_ + kScanSlack)));
    if (buffer_ == nullptr) return Unavailable("out of memory reading {}", source_.name);
  }

  const bool at_file_start = offset_ == 0 && size_ == 0;
  ASSIGN_OR_RETURN(const size_t more, ReadFully(*text_, {data() + size_, block_size_}, kMinRead));
  size_ += more;
  ended_ = block_size_ - more > kMinRead;
  return at_file_start && source_.record_size == 0 ? CheckStart() : absl::OkStatus();
}

absl::Status RecordReader::CheckStart() {
  const std::string_view text(data(), size_);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return Invalid("{} starts with a UTF-16 byte-order mark: give --encoding utf-16", source_.name);
  }
  if (text.starts_with("\xEF\xBB\xBF")) start_ = scanned_ = 3;
  const bool was_compressed = CompressionOf(source_.name) != Compression::kNone;
  return CheckFormatByContent(
      was_compressed ? "the content of " + source_.name + "," : source_.name, text);
}

size_t RecordReader::CutLines() {
  const char* const text = data();
  uint32_t* const starts = starts_.get();
  uint32_t* const ends = ends_.get();
  const LineEnds found = FindLineEnds(text, scanned_, size_, long_lines_, ends);
  long_lines_ = found.count * 48 < size_ - scanned_;
  scanned_ = size_;
  if (!found.has_cr && !after_cr_) {
    starts[0] = start_;
    for (size_t i = 0; i < found.count; ++i) starts[i + 1] = ends[i] + 1;
    start_ = starts[found.count];
    return found.count;
  }

  size_t count = 0;
  size_t start = start_;
  bool after_cr = after_cr_;
  for (size_t i = 0; i < found.count; ++i) {
    const uint32_t end = ends[i];
    starts[count] = start;
    ends[count] = end;
    count += !(after_cr && end == start && text[end] == '\n');
    after_cr = text[end] == '\r';
    start = end + 1;
  }
  start_ = start;
  after_cr_ = after_cr;
  return count;
}

size_t RecordReader::CutAtDelimiters() {
  const std::string& delimiter = source_.delimiter;
  const char* const text = data();
  size_t count = 0;
  while (const void* const match =
             memmem(text + scanned_, size_ - scanned_, delimiter.data(), delimiter.size())) {
    starts_[count] = start_;
    ends_[count] = static_cast<const char*>(match) - text;
    start_ = scanned_ = ends_[count++] + delimiter.size();
  }
  // The last few bytes may begin a delimiter.
  scanned_ = std::max(scanned_, size_ - std::min(size_, delimiter.size() - 1));
  return count;
}

size_t RecordReader::CutFixed() {
  size_t count = 0;
  for (; size_ - start_ >= source_.record_size; ++count) {
    starts_[count] = start_;
    ends_[count] = start_ += source_.record_size;
  }
  scanned_ = size_;
  return count;
}

absl::StatusOr<size_t> RecordReader::CutLastRecord() {
  if (start_ == size_) return 0;
  if (source_.record_size != 0) {
    return Invalid("{} ends with {} bytes that are not a whole {}-byte record", source_.name,
                   size_ - start_, source_.record_size);
  }
  starts_[0] = start_;
  ends_[0] = start_ = size_;
  return 1;
}

absl::StatusOr<FileHead> FileHead::Read(const Source& source, size_t max_lines, size_t max_bytes) {
  constexpr size_t kSmallBlock = 8 << 10;
  ASSIGN_OR_RETURN(const auto reader, RecordReader::Open(source, kSmallBlock));
  FileHead head;
  head.text_.resize(mr::abi::Block::kMargin);
  for (bool full = false; !full && !head.is_whole_file_;) {
    ASSIGN_OR_RETURN(const mr::abi::Block block, reader->Next());
    head.is_whole_file_ = block.count == 0;
    for (size_t i = 0; i < block.count; ++i) {
      full = head.lines_.size() == max_lines ||
             head.text_.size() - mr::abi::Block::kMargin > max_bytes;
      if (full) break;
      head.text_.insert(head.text_.end(), block.text + block.starts[i], block.text + block.ends[i]);
      head.lines_.emplace_back().size = block.ends[i] - block.starts[i];
    }
  }
  head.text_.resize(head.text_.size() + mr::abi::Block::kSlack);
  const char* next = head.text_.data() + mr::abi::Block::kMargin;
  for (mr::abi::Bytes& line : head.lines_) line.data = std::exchange(next, next + line.size);
  return head;
}

}  // namespace millrace
