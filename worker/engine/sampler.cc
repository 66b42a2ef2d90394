#include "worker/engine/sampler.h"

#include <mr/record.h>

#include <algorithm>

#include "common/input_format.h"

namespace millrace {
namespace {

constexpr size_t kMaxSampleBytes = 16 << 20;
constexpr size_t kMaxSplitterBytes = 2 << 20;  // In all, since every map is sent them.

uint64_t SizeOf(const pb::Split& split) {
  uint64_t size = 0;
  for (const pb::Piece& piece : split.pieces()) size += piece.length();
  return size;
}

}  // namespace

SamplePlan PlanSample(const pb::Task& task) {
  uint64_t total = 0;
  for (const pb::Split& split : task.splits()) total += SizeOf(split);
  if (total == 0) return {};
  // Each place costs a remote store some round trips, so there it reads more at fewer.
  const bool remote = !task.splits(0).pieces(0).path().starts_with('/');
  const uint64_t places = remote ? std::clamp(2 * task.reducers(), 16U, 1024U)
                                 : std::clamp(2 * task.reducers(), 128U, 4096U);
  SamplePlan plan{.bytes = remote ? 64U << 10 : 8U << 10};
  const uint64_t stride = std::max<uint64_t>(total / places, plan.bytes);

  uint64_t gap = 0;  // From the start of the current piece to the next place.
  for (int i = 0; i < task.splits_size(); ++i) {
    const uint64_t map = uint64_t{task.maps()} * i / task.splits_size();
    const double split_size = SizeOf(task.splits(i));
    uint64_t passed = 0;
    for (const pb::Piece& piece : task.splits(i).pieces()) {
      const bool can_cut = gap < piece.length() && CanCut(piece.path(), task.settings().input());
      for (bool first = true; gap < piece.length(); gap += stride, first = false) {
        if (!can_cut && !first) continue;
        pb::Piece& place = *plan.split.add_pieces() = piece;
        if (can_cut) {
          place.set_offset(piece.offset() + gap);
          place.set_length(std::min(stride, piece.length() - gap));
        }
        plan.positions.push_back(map + (passed + gap) / split_size);
      }
      gap -= piece.length();
      passed += piece.length();
    }
  }
  return plan;
}

// Each window fits just one record, so that the record's position is known.
absl::Status Sampler::Refill(size_t needed) {
  TakeRecords();
  buffer_position_ = position_();
  if (buffer_.size() < needed + window_.kSlack) buffer_.resize(needed + window_.kSlack);
  window_.at = buffer_.data();
  window_.end = window_.at + needed;
  return absl::OkStatus();
}

void Sampler::TakeRecords() {
  if (window_.at == nullptr) return;
  for (const char* next = buffer_.data(); next != window_.at;) {
    const mr::abi::Record record = mr::abi::ParseRecord(next, layout_);
    if (seen_++ % stride_ == 0) Keep(record.key().substr(0, kMaxSplitterBytes / reducers_));
    next = record.end();
  }
}

void Sampler::Keep(std::string_view key) {
  samples_.push_back({std::string(key), buffer_position_});
  sample_bytes_ += sizeof(Sample) + key.size();
  if (sample_bytes_ <= kMaxSampleBytes) return;
  std::erase_if(samples_, [odd = true](const Sample&) mutable { return odd = !odd; });
  sample_bytes_ /= 2;
  stride_ *= 2;
}

absl::Status Sampler::Finish(pb::TaskResult& result) {
  TakeRecords();
  const auto before = [](const Sample& a, const Sample& b) {
    const int order = a.key.compare(b.key);
    return order != 0 ? order < 0 : a.position < b.position;
  };
  std::sort(samples_.begin(), samples_.end(), before);
  for (size_t partition = 1; partition < reducers_ && !samples_.empty(); ++partition) {
    const Sample& sample = samples_[partition * samples_.size() / reducers_];
    pb::Splitter& splitter = *result.add_splitters();
    splitter.set_key(sample.key);
    splitter.set_position(sample.position);
  }
  return absl::OkStatus();
}

}  // namespace millrace
