#include "worker/engine/compress.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <vector>

namespace millrace {
namespace {

class CompressingWriter : public Writer {
 public:
  explicit CompressingWriter(std::unique_ptr<Writer> file) : file_(std::move(file)) {}

  absl::Status Write(std::string_view bytes) override {
    while (!bytes.empty()) RETURN_IF_ERROR(Pump(bytes, false).status());
    return absl::OkStatus();
  }

  absl::StatusOr<pb::Receipt> Close() override {
    std::string_view nothing = "";
    for (bool ended = false; !ended;) {
      ASSIGN_OR_RETURN(ended, Pump(nothing, true));
    }
    return file_->Close();
  }

 protected:
  // Compresses what fits and advances both spans. Returns whether the stream has been ended.
  virtual absl::StatusOr<bool> Step(std::string_view& input, std::span<char>& output, bool end) = 0;

 private:
  absl::StatusOr<bool> Pump(std::string_view& input, bool end) {
    std::span<char> room = buffer_;
    ASSIGN_OR_RETURN(const bool ended, Step(input, room, end));
    RETURN_IF_ERROR(file_->Write({buffer_.data(), buffer_.size() - room.size()}));
    return ended;
  }

  std::unique_ptr<Writer> file_;
  std::vector<char> buffer_ = std::vector<char>(256 << 10);
};

class GzipWriter : public CompressingWriter {
 public:
  explicit GzipWriter(std::unique_ptr<Writer> file) : CompressingWriter(std::move(file)) {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 2;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = tables_.size();
  }

 private:
  absl::StatusOr<bool> Step(std::string_view& input, std::span<char>& output, bool end) override {
    stream_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(output.data());
    stream_.avail_out = output.size();
    stream_.end_of_stream = end;
    if (isal_deflate(&stream_) != COMP_OK) return absl::InternalError("gzip compression failed");
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    return stream_.internal_state.state == ZSTATE_END;
  }

  isal_zstream stream_{};
  std::vector<uint8_t> tables_ = std::vector<uint8_t>(ISAL_DEF_LVL2_DEFAULT);
};

class ZstdWriter : public CompressingWriter {
 public:
  explicit ZstdWriter(std::unique_ptr<Writer> file) : CompressingWriter(std::move(file)) {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

 private:
  absl::StatusOr<bool> Step(std::string_view& input, std::span<char>& output, bool end) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t left =
        ZSTD_compressStream2(context_.get(), &out, &in, end ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left)) return absl::InternalError(ZSTD_getErrorName(left));
    input.remove_prefix(in.pos);
    output = output.subspan(out.pos);
    return end && left == 0;
  }

  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::string_view FileEnding(pb::TaskSettings::Compression compression) {
  if (compression == pb::TaskSettings::GZIP) return ".gz";
  if (compression == pb::TaskSettings::ZSTD) return ".zst";
  return "";
}

std::unique_ptr<Writer> Compress(std::unique_ptr<Writer> file,
                                 pb::TaskSettings::Compression compression) {
  if (compression == pb::TaskSettings::GZIP) return std::make_unique<GzipWriter>(std::move(file));
  if (compression == pb::TaskSettings::ZSTD) return std::make_unique<ZstdWriter>(std::move(file));
  return file;
}

}  // namespace millrace
