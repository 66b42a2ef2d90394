#include "worker/engine/merge.h"

#include <algorithm>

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

  batch_.clear();
  size_t contributors = 0;
  for (Source& source : sources_) {
    const Records ready = source.waiting().first(CountReady(source, window, limiter, limit));
    batch_.insert(batch_.end(), ready.begin(), ready.end());
    source.taken += ready.size();
    contributors += !ready.empty();
  }
  if (scratch_.size() < batch_.size()) scratch_.resize(batch_.size());
  if (contributors > 1) sorter_.Sort(batch_, scratch_.data());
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

size_t Merger::CountReady(Source& source, size_t window, const Source* limiter,
                          std::string_view limit) const {
  const Records candidates = source.waiting().first(std::min(window, source.waiting().size()));
  if (limiter == nullptr || limiter == &source || candidates.empty()) return candidates.size();
  // A record equal to the limit goes now only if its run comes before the limiter.
  const int bar = source.run < limiter->run ? 1 : 0;
  const auto ready = [&](const char* record) {
    return CompareKeys(SortKey(record, layout_), limit) < bar;
  };
  if (!ready(candidates.front())) return 0;
  // A binary search whose steps do not branch, since each goes either way as often.
  size_t last_ready = 0;
  for (size_t span = candidates.size(); span > 1; span -= span / 2) {
    last_ready += ready(candidates[last_ready + span / 2]) * (span / 2);
  }
  return last_ready + 1;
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
