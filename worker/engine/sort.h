// The one sort, for maps' spills and reducers' merges alike. Records stay where they are: it orders
// pointers to them (mr/record.h).
#pragma once

#include <hwy/contrib/sort/vqsort.h>
#include <mr/record.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace millrace {

using mr::abi::Layout;
using Records = std::span<const char*>;

// The bytes that a record is ordered by.
inline std::string_view SortKey(const char* record, const Layout& layout) {
  const mr::abi::Record parsed = mr::abi::ParseRecord(record, layout);
  return {parsed.bytes, parsed.key_size + (layout.sort_values ? parsed.value_size : 0)};
}

// Eight bytes of `key` from `depth`, as a number that orders as they do. Zeros follow its end.
MR_INLINE uint64_t WordAt(std::string_view key, size_t depth) {
  const size_t size = std::min<size_t>(key.size() - depth, 8);
  return mr::SwapBytes(mr::LoadPrefix<uint64_t>(key.data() + depth, size) &
                       mr::FirstBytes<uint64_t>(size));
}

// As a.compare(b), without a call if they differ early.
MR_INLINE int CompareKeys(std::string_view a, std::string_view b) {
  const uint64_t first = WordAt(a, 0);
  const uint64_t second = WordAt(b, 0);
  return first == second ? a.compare(b) : (first > second) - (first < second);
}

class Sorter {
 public:
  explicit Sorter(const Layout& layout) : layout_(layout) {}

  // Stable. `scratch` has a word for each record. A record that is itself one word may be moved
  // there, so keep `scratch` as long as `records`.
  void Sort(Records records, uint64_t* scratch);

 private:
  // Records that have been ordered by their first `depth` bytes, some of which may tie.
  struct Range {
    size_t next;
    size_t end;
    size_t depth;
  };

  void SortWholeWords(Records records, uint64_t* scratch);
  size_t SortByNextBytes(Records records, uint64_t* entries, size_t depth);
  void SortEntries(std::span<uint64_t> entries);

  const Layout layout_;
  hwy::Sorter vqsort_;
  std::vector<Range> stack_;
};

}  // namespace millrace
