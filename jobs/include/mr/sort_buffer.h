// Sorting a map's records a buffer at a time, for combining that Combine's fold cannot express.
//
// The job sets `static constexpr bool kSortBuffer = true;`, and makes one SortBuffer in BeginMap.
// Its memory comes out of the task's budget. When it fills depends on the records alone, so a map
// that runs again emits the same.
#pragma once

#include <mr/internal/host.h>
#include <mr/record.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace mr {

class SortBuffer {
 public:
  // It takes `most_bytes` at most, and less if the budget is small.
  explicit SortBuffer(size_t most_bytes)
      : begin_(internal::host->workspace),
        capacity_(std::min(most_bytes, internal::host->workspace_size)) {}

  size_t size() const { return count_; }

  // Copies the record, or returns false if there is no room for it.
  MR_INLINE bool Add(std::string_view key, std::string_view value) {
    const size_t most = (at_ - begin_) + abi::kMaxRecordHeader + key.size() + value.size();
    if (most + kGap + (count_ + 1) * kBytesBesideRecord > capacity_) return false;
    char* const to =
        abi::PutSize(abi::PutSize(at_, abi::kVariable, key.size()), abi::kVariable, value.size());
    at_ = CopyLoosely(CopyLoosely(to, key.data(), key.size()), value.data(), value.size());
    ++count_;
    return true;
  }

  // Calls visit(key, value) on each record in key order, and empties the buffer. Equal keys keep
  // the order in which they were added. The text lasts until the next Add.
  void Drain(auto visit) {
    const std::span<const char*> records = Sort();
    for (size_t i = 0; i < records.size(); ++i) {
      __builtin_prefetch(records[std::min(i + kPrefetchAhead, records.size() - 1)]);
      const abi::Record record = abi::ParseRecord(records[i], {});
      visit(record.key(), record.value());
    }
    at_ = begin_;
    count_ = 0;
  }

 private:
  // A record's address and its sort entry, which go after the records.
  static constexpr size_t kBytesBesideRecord = 16;
  static constexpr size_t kGap = 64;
  static constexpr size_t kPrefetchAhead = 16;

  std::span<const char*> Sort() {
    if (count_ == 0) return {};
    char* const spare = at_ + kGap - (at_ - begin_) % kGap;
    const std::span records(reinterpret_cast<const char**>(spare), count_);
    const char* next = begin_;
    for (const char*& record : records) {
      record = next;
      next = abi::ParseRecord(next, {}).end();
    }
    internal::host->sort(records.data(), count_, reinterpret_cast<uint64_t*>(spare) + count_);
    return records;
  }

  char* const begin_;
  const size_t capacity_;
  char* at_ = begin_;
  size_t count_ = 0;
};

}  // namespace mr
