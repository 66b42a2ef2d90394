#include "master/planner/splits.h"

#include <algorithm>

#include "common/input_format.h"
#include "common/limits.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

// Keeps the message for a task small, however many files share it.
constexpr size_t kMaxSplitMessageSize = 1 << 20;
// By default, a file smaller than this is not worth cutting.
constexpr uint64_t kSmallFileSize = 1 << 20;

uint64_t DivideUp(uint64_t dividend, uint64_t divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

// The time that a file takes, as the size of a plain text that takes as long.
uint64_t CostOf(const InputFile& file) {
  const uint64_t opening = IsUrl(file.path) ? 1 << 20 : 4 << 10;
  return opening + file.size * (CompressionOf(file.path) == Compression::kNone ? 1 : 4);
}

// Gathers pieces into splits.
class Cutter {
 public:
  explicit Cutter(const pb::JobSpec& spec) : spec_(spec) {}

  void CutEvenly(const std::vector<InputFile>& files, uint64_t slots) {
    for (const InputFile& file : files) cost_left_ += Skips(file) ? 0 : CostOf(file);
    splits_left_ = std::min(DivideUp(cost_left_, kMaxDefaultSplitSize * slots) * slots,
                            cost_left_ / kMinDefaultSplitSize);
    result_.size = Share();
    for (const InputFile& file : files) {
      if (Skips(file)) continue;
      if (!CanCut(file) || file.size < kSmallFileSize) {
        AddWhole(file);
      } else if (file.block_size != 0 && file.size > file.block_size) {
        CutAlongBlocks(file);
      } else {
        CutAtShares(file);
      }
      if (spec_.one_file_per_split()) Close();
    }
  }

  void CutBySize(const std::vector<InputFile>& files, uint64_t size) {
    result_.size = size;
    for (const InputFile& file : files) {
      if (Skips(file)) continue;
      if (cost_ + file.size > size || spec_.one_file_per_split()) Close();
      const uint64_t step = CanCut(file) ? size : file.size;
      uint64_t offset = 0;
      for (; file.size - offset > step && !Overflowed(); offset += step) {
        Add(file, offset, step, step);
        Close();
      }
      Add(file, offset, file.size - offset, file.size - offset);
    }
  }

  absl::Status CutByLines(const InputFile& file, uint32_t lines_per_split) {
    uint64_t start = 0;
    uint64_t position = 0;
    uint32_t lines = 0;
    char previous = '\0';
    const auto scan = [&](std::string_view bytes) {
      for (const char c : bytes) {
        const bool starts_line = previous == '\n' || (previous == '\r' && c != '\n');
        if (starts_line && ++lines == lines_per_split) {
          Add(file, start, position - start, 0);
          Close();
          start = position;
          lines = 0;
        }
        previous = c;
        ++position;
      }
      return CheckCount();
    };
    if (file.size == 0) return absl::OkStatus();
    if (CanCut(file)) {
      RETURN_IF_ERROR(ReadThrough({.path = file.path, .version = file.version}, file.size, scan));
    }
    Add(file, start, file.size - start, 0);
    Close();
    return absl::OkStatus();
  }

  absl::StatusOr<Splits> Finish() {
    Close();
    RETURN_IF_ERROR(CheckCount());
    if (result_.splits.empty()) result_.splits.emplace_back();
    return std::move(result_);
  }

  absl::Status CheckCount(uint64_t more = 0) const {
    if (result_.splits.size() + more <= limits::kMaxMaps) return absl::OkStatus();
    return Invalid("the job would have over {} maps; make its splits larger, as with --split-size",
                   limits::kMaxMaps);
  }

  bool CanCut(const InputFile& file) const {
    return millrace::CanCut(file.path, spec_.settings().input());
  }

 private:
  bool Skips(const InputFile& file) const { return file.size == 0 && !spec_.one_file_per_split(); }
  bool Overflowed() const { return result_.splits.size() > limits::kMaxMaps; }

  // The cost that the open split should have: an equal share of all that is not in a closed one.
  uint64_t Share() const {
    return std::clamp(DivideUp(cost_left_, std::max<uint64_t>(splits_left_, 1)),
                      kMinDefaultSplitSize, kMaxDefaultSplitSize);
  }

  // The file goes in the split where most of it falls.
  void AddWhole(const InputFile& file) {
    const uint64_t cost = CostOf(file);
    if (cost_ + cost / 2 > Share() || cost_ + cost > kMaxDefaultSplitSize) Close();
    Add(file, 0, file.size, cost);
    if (cost_ >= Share()) Close();
  }

  void CutAtShares(const InputFile& file) {
    cost_ += CostOf(file) - file.size;
    for (uint64_t offset = 0; offset < file.size && !Overflowed();) {
      const uint64_t length = std::min(file.size - offset, Share() - std::min(cost_, Share() - 1));
      Add(file, offset, length, length);
      offset += length;
      if (cost_ >= Share()) Close();
    }
  }

  // No split spans two blocks, so each can be read on a host that stores all of it.
  void CutAlongBlocks(const InputFile& file) {
    Close();
    for (uint64_t offset = 0; offset < file.size && !Overflowed();) {
      const uint64_t in_block =
          std::min(file.size - offset, file.block_size - offset % file.block_size);
      const uint64_t length = DivideUp(in_block, DivideUp(in_block, result_.size));
      Add(file, offset, length, length);
      offset += length;
      Close();
    }
  }

  void Add(const InputFile& file, uint64_t offset, uint64_t length, uint64_t cost) {
    if (message_size_ > kMaxSplitMessageSize) Close();
    pb::Piece& piece = *open_.add_pieces();
    piece.set_path(file.path);
    piece.set_offset(offset);
    piece.set_length(length);
    piece.set_file_size(file.size);
    piece.set_version(file.version);
    piece.set_tag(file.tag);
    piece.set_job_output(file.job_output);
    message_size_ += piece.ByteSizeLong();
    cost_ += cost;
  }

  void Close() {
    if (open_.pieces().empty()) return;
    result_.splits.push_back(std::exchange(open_, {}));
    cost_left_ -= std::min(cost_left_, std::exchange(cost_, 0));
    splits_left_ -= std::min<uint64_t>(splits_left_, 1);
    message_size_ = 0;
  }

  const pb::JobSpec& spec_;
  Splits result_;

  pb::Split open_;
  uint64_t cost_ = 0;
  size_t message_size_ = 0;

  // When cutting evenly. Both count the open split.
  uint64_t cost_left_ = 0;
  uint64_t splits_left_ = 0;
};

}  // namespace

absl::StatusOr<Splits> CutIntoSplits(const std::vector<InputFile>& files, const pb::JobSpec& spec,
                                     int slots) {
  Cutter cutter(spec);
  if (spec.lines_per_split() != 0) {
    if (!spec.settings().input().record_delimiter().empty()) {
      return Invalid("input cannot be cut by lines when it has a --record-delimiter");
    }
    for (const InputFile& file : files) {
      RETURN_IF_ERROR(cutter.CutByLines(file, spec.lines_per_split()));
    }
  } else if (spec.split_size() != 0) {
    uint64_t at_least = 0;  // Refuses a hopeless size at once.
    for (const InputFile& file : files) {
      at_least += cutter.CanCut(file) ? file.size / spec.split_size() : 0;
    }
    RETURN_IF_ERROR(cutter.CheckCount(at_least));
    cutter.CutBySize(files, spec.split_size());
  } else {
    cutter.CutEvenly(files, std::max(slots, 1));
  }
  return cutter.Finish();
}

}  // namespace millrace
