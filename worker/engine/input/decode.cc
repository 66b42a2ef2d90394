#include "worker/engine/input/decode.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "common/encoding.h"

namespace millrace {
namespace {

// Feeds a file through Step.
class DecodingReader : public Reader {
 public:
  explicit DecodingReader(std::unique_ptr<Reader> file) : file_(std::move(file)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    std::span<char> room = buffer;
    while (room.size() == buffer.size()) {
      const size_t unread = input_.size();
      RETURN_IF_ERROR(Step(input_, room));
      if (room.size() < buffer.size() || input_.size() < unread) continue;
      ASSIGN_OR_RETURN(const bool more, ReadMore());
      if (more) continue;
      RETURN_IF_ERROR(End(input_, room));
      break;
    }
    return buffer.size() - room.size();
  }

 protected:
  // Decodes what it can and advances both spans. If it moves neither, it needs more input.
  virtual absl::Status Step(std::string_view& input, std::span<char>& output) = 0;
  // The file has ended, with `left_over` not decoded.
  virtual absl::Status End(std::string_view left_over, std::span<char>& output) = 0;

 private:
  static constexpr size_t kBufferSize = 128 << 10;

  absl::StatusOr<bool> ReadMore() {
    const size_t kept = input_.size();
    std::memmove(buffer_.get(), input_.data(), kept);
    ASSIGN_OR_RETURN(const size_t size, file_->Read({buffer_.get() + kept, kBufferSize - kept}));
    input_ = {buffer_.get(), kept + size};
    return size > 0;
  }

  std::unique_ptr<Reader> file_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBufferSize);
  std::string_view input_ = "";
};

// A file of compressed members, one after another.
class MemberReader : public DecodingReader {
 public:
  MemberReader(std::unique_ptr<Reader> file, std::string name, const char* format)
      : DecodingReader(std::move(file)), name_(std::move(name)), format_(format) {}

 protected:
  enum class Member : uint8_t { kGoesOn, kEnded, kCorrupt };

  virtual void BeginMember() = 0;
  virtual Member Inflate(std::string_view& input, std::span<char>& output) = 0;

 private:
  absl::Status Step(std::string_view& input, std::span<char>& output) override {
    while (!output.empty()) {
      if (!in_member_) {
        // Some tools pad with zeros after a member.
        if (begun_) input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
        if (input.empty()) break;
        BeginMember();
        begun_ = true;
      }
      const Member member = Inflate(input, output);
      if (member == Member::kCorrupt) return Invalid("{} is corrupt, or is not {}", name_, format_);
      in_member_ = member == Member::kGoesOn;
      if (in_member_) break;
    }
    return absl::OkStatus();
  }

  absl::Status End(std::string_view left_over, std::span<char>& /*output*/) override {
    if (!in_member_ && left_over.empty()) return absl::OkStatus();
    return Invalid("{} is truncated: it ends in the middle of its {} data", name_, format_);
  }

  const std::string name_;
  const char* const format_;
  bool in_member_ = false;
  bool begun_ = false;
};

class GzipReader : public MemberReader {
 public:
  GzipReader(std::unique_ptr<Reader> file, std::string name, bool is_zlib)
      : MemberReader(std::move(file), std::move(name), is_zlib ? "zlib" : "gzip"),
        is_zlib_(is_zlib) {}

 private:
  void BeginMember() override {
    isal_inflate_init(&state_);
    state_.crc_flag = is_zlib_ ? ISAL_ZLIB : ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&header_);
    in_header_ = !is_zlib_;
  }

  Member Inflate(std::string_view& input, std::span<char>& output) override {
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<uint8_t*>(output.data());
    state_.avail_out = output.size();
    // isal_inflate can read the header too, but forgets its flags if it comes in two parts.
    int code = in_header_ ? isal_read_gzip_header(&state_, &header_) : ISAL_DECOMP_OK;
    in_header_ = code != ISAL_DECOMP_OK;
    if (!in_header_) code = isal_inflate(&state_);
    input.remove_prefix(input.size() - state_.avail_in);
    output = output.last(state_.avail_out);
    if (code != ISAL_DECOMP_OK && code != ISAL_END_INPUT) return Member::kCorrupt;
    if (state_.block_state != ISAL_BLOCK_FINISH) return Member::kGoesOn;
    // Its bit buffer may have run on into the next member.
    const size_t taken_early = state_.read_in_length / 8;
    input = {input.data() - taken_early, input.size() + taken_early};
    return Member::kEnded;
  }

  const bool is_zlib_;
  bool in_header_ = false;
  isal_gzip_header header_{};
  inflate_state state_;
};

class Bzip2Reader : public MemberReader {
 public:
  Bzip2Reader(std::unique_ptr<Reader> file, std::string name)
      : MemberReader(std::move(file), std::move(name), "bzip2") {}
  ~Bzip2Reader() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void BeginMember() override {
    BZ2_bzDecompressEnd(&stream_);
    BZ2_bzDecompressInit(&stream_, 0, 0);
  }

  Member Inflate(std::string_view& input, std::span<char>& output) override {
    stream_.next_in = const_cast<char*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = output.data();
    stream_.avail_out = output.size();
    const int code = BZ2_bzDecompress(&stream_);
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    if (code == BZ_STREAM_END) return Member::kEnded;
    return code == BZ_OK ? Member::kGoesOn : Member::kCorrupt;
  }

  bz_stream stream_{};
};

class ZstdReader : public MemberReader {
 public:
  ZstdReader(std::unique_ptr<Reader> file, std::string name)
      : MemberReader(std::move(file), std::move(name), "zstd") {}

 private:
  void BeginMember() override {}

  Member Inflate(std::string_view& input, std::span<char>& output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t left = ZSTD_decompressStream(context_.get(), &out, &in);
    input.remove_prefix(in.pos);
    output = output.subspan(out.pos);
    if (ZSTD_isError(left)) return Member::kCorrupt;
    return left == 0 ? Member::kEnded : Member::kGoesOn;
  }

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class ConvertingReader : public DecodingReader {
 public:
  ConvertingReader(std::unique_ptr<Reader> file, Utf8Converter converter, std::string complaint,
                   uint64_t offset)
      : DecodingReader(std::move(file)),
        converter_(std::move(converter)),
        complaint_(std::move(complaint)),
        offset_(offset) {}

 private:
  absl::Status Step(std::string_view& input, std::span<char>& output) override {
    const size_t before = input.size();
    const bool sound = converter_.Convert(input, output);
    offset_ += before - input.size();
    return sound ? absl::OkStatus() : Error();
  }

  absl::Status End(std::string_view left_over, std::span<char>& output) override {
    converter_.Flush(output);
    return left_over.empty() ? absl::OkStatus() : Error();
  }

  absl::Status Error() const {
    return Invalid("{} at byte {}: check --encoding", complaint_, offset_);
  }

  Utf8Converter converter_;
  const std::string complaint_;
  uint64_t offset_;
};

}  // namespace

std::unique_ptr<Reader> Decompress(std::unique_ptr<Reader> file, Compression compression,
                                   std::string name) {
  switch (compression) {
    case Compression::kGzip:
    case Compression::kDeflate:
      return std::make_unique<GzipReader>(std::move(file), std::move(name),
                                          compression == Compression::kDeflate);
    case Compression::kBzip2:
      return std::make_unique<Bzip2Reader>(std::move(file), std::move(name));
    case Compression::kZstd:
      return std::make_unique<ZstdReader>(std::move(file), std::move(name));
    case Compression::kNone:
      break;
  }
  return file;
}

absl::StatusOr<std::unique_ptr<Reader>> ConvertToUtf8(std::unique_ptr<Reader> file,
                                                      const std::string& encoding,
                                                      const std::string& name, uint64_t offset) {
  ASSIGN_OR_RETURN(Utf8Converter converter, Utf8Converter::From(encoding));
  return std::make_unique<ConvertingReader>(std::move(file), std::move(converter),
                                            fmt::format("{} is not {}", name, encoding), offset);
}

}  // namespace millrace
