#include "worker/shuffle/answer.h"

#include <lz4.h>
#include <mr/bytes.h>

#include "worker/shuffle/protocol.h"

namespace millrace {
namespace {

using shuffle_protocol::FrameHeader;

// Moves bytes to `gathered` until it has at least `size`, and says whether it does.
bool Gather(std::string_view& bytes, std::string& gathered, size_t size) {
  if (gathered.size() >= size) return true;
  const std::string_view taken = bytes.substr(0, size - gathered.size());
  gathered += taken;
  bytes.remove_prefix(taken.size());
  return gathered.size() == size;
}

absl::Status Garbled() { return absl::DataLossError("its answer is garbled"); }

}  // namespace

absl::Status AnswerReader::Read(std::string_view bytes) {
  if (!framed_) return ReadPlain(bytes);
  while (Gather(bytes, frame_, sizeof(FrameHeader))) {
    const auto [size, stored_size] = mr::Load<FrameHeader>(frame_.data());
    if (size > shuffle_protocol::kMaxFrameSize || stored_size > size) return Garbled();
    if (!Gather(bytes, frame_, sizeof(FrameHeader) + stored_size)) break;
    const char* plain = frame_.data() + sizeof(FrameHeader);
    if (stored_size < size) {
      inflated_.resize(size);
      if (LZ4_decompress_safe(plain, inflated_.data(), stored_size, size) != int(size)) {
        return Garbled();
      }
      plain = inflated_.data();
    }
    RETURN_IF_ERROR(ReadPlain({plain, size}));
    frame_.clear();
  }
  return absl::OkStatus();
}

absl::Status AnswerReader::ReadPlain(std::string_view bytes) {
  while (!bytes.empty()) {
    if (maps_.empty()) return Garbled();
    if (run_bytes_left_ == 0) {
      RETURN_IF_ERROR(ReadRow(bytes));
    } else {
      const std::string_view taken = bytes.substr(0, run_bytes_left_);
      RETURN_IF_ERROR(FromSink(sink_.Append(maps_.front(), taken)));
      bytes.remove_prefix(taken.size());
      run_bytes_left_ -= taken.size();
    }
    if (run_bytes_left_ == 0 && row_.empty()) maps_ = maps_.subspan(1);
  }
  return absl::OkStatus();
}

// Leaves `row_` empty once the whole row has been read.
absl::Status AnswerReader::ReadRow(std::string_view& bytes) {
  if (!Gather(bytes, row_, sizeof(uint32_t))) return absl::OkStatus();
  const auto size = mr::Load<uint32_t>(row_.data());
  if (size > kMaxRowSize) return Garbled();
  if (!Gather(bytes, row_, sizeof size + size)) return absl::OkStatus();

  const uint32_t map = maps_.front();
  if (size == 0) {
    missing_.push_back(map);
  } else {
    const RowId id{task_.map_locations().attempts(map), task_.index()};
    ASSIGN_OR_RETURN(IndexRow row, DecodeRow(std::string_view(row_).substr(sizeof size), id));
    run_bytes_left_ = row.bytes();
    RETURN_IF_ERROR(FromSink(sink_.Begin(map, std::move(row))));
  }
  row_.clear();
  return absl::OkStatus();
}

absl::Status AnswerReader::FromSink(absl::Status status) {
  sink_failed_ |= !status.ok();
  return status;
}

}  // namespace millrace
