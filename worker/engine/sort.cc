// Each round packs a record into one 64-bit entry, which vqsort orders three times as fast as it
// would 128 bits:
//
//   [the key's next bits] [how many of its bytes those cover: 4 bits] [the record's index]
//
// The index makes the sort stable. Records whose entries tie, and whose keys go on, get another
// round on the bytes that follow. Every round first skips the bytes that all its keys share.
#include "worker/engine/sort.h"

#include <mr/bytes.h>

#include <algorithm>
#include <bit>

namespace millrace {
namespace {

constexpr int kLengthBits = 4;
constexpr size_t kPrefetchAhead = 16;
// Below this, vqsort's fixed cost outweighs a quadratic count.
constexpr size_t kFewEntries = 28;
// Up to this many ties, comparing whole keys costs less than another round.
constexpr size_t kFewRecords = 6;

// A record's size, and its key around `depth`.
MR_INLINE void Prefetch(const char* record, size_t depth) {
  __builtin_prefetch(record);
  __builtin_prefetch(record + depth + 16);
}

MR_INLINE size_t SharedBytes(const char* a, const char* b, size_t limit) {
  for (size_t at = 0; at < limit; at += 16) {
    const uint32_t same = mr::BitMask(mr::LoadPrefix<mr::Bytes16>(a + at, limit - at) ==
                                      mr::LoadPrefix<mr::Bytes16>(b + at, limit - at));
    if (same != 0xFFFF) return std::min<size_t>(at + std::countr_one(same), limit);
  }
  return limit;
}

// Returns the depth at which the keys first differ, or one of them ends.
size_t SkipSharedBytes(Records records, const Layout layout, size_t depth) {
  const std::string_view first = SortKey(records.front(), layout);
  // Looking only so far ahead bounds the work that one late, different key can waste.
  for (size_t reach = 64;; reach *= 2) {
    size_t shared = std::min(reach, first.size() - depth);
    for (size_t i = 1; i < records.size() && shared > 0; ++i) {
      Prefetch(records[std::min(i + kPrefetchAhead, records.size() - 1)], depth);
      const std::string_view key = SortKey(records[i], layout);
      shared = SharedBytes(first.data() + depth, key.data() + depth,
                           std::min(shared, key.size() - depth));
    }
    depth += shared;
    if (shared < reach) return depth;
  }
}

MR_INLINE void SortByInsertion(Records records, const Layout layout, size_t depth) {
  const auto key_of = [&](const char* record) { return SortKey(record, layout).substr(depth); };
  for (size_t i = 1; i < records.size(); ++i) {
    const char* const record = records[i];
    const std::string_view key = key_of(record);
    size_t place = i;
    for (; place > 0 && CompareKeys(key, key_of(records[place - 1])) < 0; --place) {
      records[place] = records[place - 1];
    }
    records[place] = record;
  }
}

}  // namespace

void Sorter::Sort(Records records, uint64_t* scratch) {
  if (records.size() < 2) return;
  if (layout_.key_width == sizeof(uint64_t) && layout_.value_width == 0) {
    return SortWholeWords(records, scratch);
  }
  stack_.push_back({0, records.size(), SortByNextBytes(records, scratch, 0)});
  for (size_t fetched = 0; !stack_.empty();) {
    Range& range = stack_.back();
    const uint64_t* const tied = std::find(scratch + range.next, scratch + range.end, 1);
    if (tied == scratch + range.end) {
      stack_.pop_back();
      continue;
    }
    const size_t begin = tied - scratch - 1;
    const size_t end = std::find<const uint64_t*>(tied, scratch + range.end, 0) - scratch;
    range.next = end;
    // Ties mostly come in small groups, so the next few are fetched while this one is sorted.
    const size_t horizon = std::min(begin + 2 * kPrefetchAhead, records.size());
    for (fetched = std::max(fetched, begin); fetched < horizon; ++fetched) {
      Prefetch(records[fetched], range.depth);
    }
    if (end - begin <= kFewRecords) {
      SortByInsertion(records.subspan(begin, end - begin), layout_, range.depth);
      continue;
    }
    const size_t depth =
        SortByNextBytes(records.subspan(begin, end - begin), scratch + begin, range.depth);
    stack_.push_back({begin, end, depth});
  }
}

// Equal records are the same bytes, so there is no order to keep and no need of an index.
void Sorter::SortWholeWords(Records records, uint64_t* scratch) {
  for (size_t i = 0; i < records.size(); ++i) {
    scratch[i] = mr::SwapBytes(mr::Load<uint64_t>(records[i]));
  }
  vqsort_(scratch, records.size(), hwy::SortAscending());
  for (size_t i = 0; i < records.size(); ++i) {
    scratch[i] = mr::SwapBytes(scratch[i]);
    records[i] = reinterpret_cast<const char*>(&scratch[i]);
  }
}

// One round, on keys that agree up to `depth`. Returns the depth to which they are now ordered, and
// leaves entries[i] as 1 if record i needs another round against record i - 1, or else 0.
size_t Sorter::SortByNextBytes(Records records, uint64_t* entries, size_t depth) {
  const Layout layout = layout_;
  const size_t count = records.size();
  depth = SkipSharedBytes(records, layout, depth);
  const int index_bits = std::bit_width(count - 1);
  const size_t whole_bytes = (64 - kLengthBits - index_bits) / 8;
  const uint64_t key_mask = ~uint64_t{0} << (kLengthBits + index_bits);
  for (size_t i = 0; i < count; ++i) {
    Prefetch(records[std::min(i + kPrefetchAhead, count - 1)], depth);
    const std::string_view key = SortKey(records[i], layout);
    const uint64_t length = std::min(key.size() - depth, whole_bytes + 1);
    entries[i] = (WordAt(key, depth) & key_mask) | length << index_bits | i;
  }
  SortEntries({entries, count});

  // Each entry gives way to its record's address, with the tie in the top bit.
  uint64_t previous = ~uint64_t{0};
  for (size_t i = 0; i < count; ++i) {
    const uint64_t prefix = entries[i] >> index_bits;
    const uint64_t tied = (prefix == previous) & (prefix % (1 << kLengthBits) > whole_bytes);
    const char* const record = records[entries[i] ^ prefix << index_bits];
    entries[i] = reinterpret_cast<uintptr_t>(record) | tied << 63;
    previous = prefix;
  }
  for (size_t i = 0; i < count; ++i) {
    records[i] = reinterpret_cast<const char*>(entries[i] << 1 >> 1);
    entries[i] >>= 63;
  }
  return depth + whole_bytes;
}

void Sorter::SortEntries(std::span<uint64_t> entries) {
  if (std::is_sorted(entries.begin(), entries.end())) return;
  if (entries.size() > kFewEntries) {
    return vqsort_(entries.data(), entries.size(), hwy::SortAscending());
  }
  // No two entries are equal, so each one's place is the number of smaller ones.
  uint64_t copy[kFewEntries];
  const std::span<const uint64_t> unsorted(copy, std::ranges::copy(entries, copy).out);
  for (const uint64_t entry : unsorted) {
    size_t place = 0;
    for (const uint64_t other : unsorted) place += other < entry;
    entries[place] = entry;
  }
}

}  // namespace millrace
