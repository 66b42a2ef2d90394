#include "worker/engine/merge.h"

#include <algorithm>
#include <bit>

namespace millrace {
namespace {

// A batch aims to stay in the processor's second-level cache.
constexpr size_t kBatchBytes = 768 << 10;
constexpr size_t kBytesBesideRecord = 24;
// Each batch costs a search in every run, so it should take a fair number of records from each.
constexpr size_t kMinWindow = 64;

}  // namespace

Merger::Merger(std::span<const std::string_view> runs, const Layout& layout)
    : layout_(layout), sorter_(layout) {
  for (size_t run = 0; run < runs.size(); ++run) sources_.push_back({run, runs[run]});
}

absl::StatusOr<Records> Merger::Next() {
  std::erase_if(sources_,
                [](Source& source) { return source.waiting().empty() && source.unread.empty(); });
  if (sources_.empty()) return Records();
  const size_t record_size = bytes_read_ / (records_read_ + 1) + kBytesBesideRecord;
  const size_t window = std::max(kMinWindow, kBatchBytes / record_size / sources_.size());

  // The limiter is the first run whose window ends soonest. Nothing beyond a window can come before
  // the limiter's last record.
  const Source* limiter = nullptr;
  std::string_view limit;
  for (Source& source : sources_) {
    RETURN_IF_ERROR(Fill(source, window));
    if (source.waiting().size() < window) continue;
    const std::string_view last = SortKey(source.waiting()[window - 1], layout_);
    if (limiter == nullptr || CompareKeys(last, limit) < 0) {
      limiter = &source;
      limit = last;
    }
  }

  FindShares(window, limiter, limit);
  batch_.clear();
  for (const Share& share : shares_) {
    batch_.insert(batch_.end(), share.window.begin(), share.window.begin() + share.size);
    share.source->taken += share.size;
  }
  if (scratch_.size() < batch_.size()) scratch_.resize(batch_.size());
  if (shares_.size() > 1) sorter_.Sort(batch_, scratch_.data());
  return Records(batch_);
}

absl::Status Merger::Fill(Source& source, size_t window) {
  if (source.waiting().size() >= window || source.unread.empty()) return absl::OkStatus();
  source.records.erase(source.records.begin(), source.records.begin() + source.taken);
  source.taken = 0;
  const size_t bytes_before = source.unread.size();
  const size_t records_before = source.records.size();
  while (source.records.size() < window && !source.unread.empty()) {
    if (!ReadBlock(source.unread, layout_, source.records)) {
      corrupt_run_ = source.run;
      return absl::DataLossError("a block of sorted records fails its checksum");
    }
  }
  bytes_read_ += bytes_before - source.unread.size();
  records_read_ += source.records.size() - records_before;
  return absl::OkStatus();
}

void Merger::FindShares(size_t window, const Source* limiter, std::string_view limit) {
  // A record equal to the limit goes now unless its run comes after the limiter.
  const auto ready = [&](const Source* source, const char* record) {
    return limiter == nullptr || CompareKeys(SortKey(record, layout_), limit) < (source <= limiter);
  };
  shares_.clear();
  for (Source& source : sources_) {
    const Records records = source.waiting().first(std::min(window, source.waiting().size()));
    if (!records.empty() && ready(&source, records.front()))
      shares_.push_back({&source, records, 1});
  }
  // Binary searches that do not branch, all in step, so that their cache misses overlap.
  for (size_t step = std::bit_floor(window - 1); step > 0; step /= 2) {
    for (Share& share : shares_) {
      const size_t more = std::min(step, share.window.size() - share.size);
      share.size += more * ready(share.source, share.window[share.size + more - 1]);
    }
  }
}

absl::StatusOr<Extent> Merger::WriteRun(RunWriter& writer, Meter& meter) {
  while (true) {
    ASSIGN_OR_RETURN(const Records batch, Next());
    if (batch.empty()) return writer.EndRun();
    RETURN_IF_ERROR(writer.Add(batch));
    meter.Step();
  }
}

}  // namespace millrace
