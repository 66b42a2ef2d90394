// The line protocol: what a command prints is cut into lines, and each into a key and a value.
#pragma once

#include <mr/bytes.h>

#include <bit>
#include <string>
#include <string_view>

namespace millrace::streaming {

// How many bytes ForEachLine reads past its text.
inline constexpr size_t kLineSlack = 64;

MR_INLINE uint64_t LineEndsIn64Bytes(const char* text) {
  uint64_t ends = 0;
  for (int i = 0; i < 64; i += 16) {
    const auto bytes = mr::Load<mr::Bytes16>(text + i);
    ends |= uint64_t{mr::BitMask((bytes == '\n') | (bytes == '\r'))} << i;
  }
  return ends;
}

// Calls visit(line) on each line that is ended by LF, CRLF or CR.
MR_INLINE void ForEachLine(std::string_view text, auto visit) {
  const char* start = text.data();
  for (size_t at = 0; at < text.size(); at += 64) {
    uint64_t ends = LineEndsIn64Bytes(text.data() + at);
    if (text.size() - at < 64) ends &= ~(~uint64_t{0} << (text.size() - at));
    for (; ends != 0; ends &= ends - 1) {
      const char* const end = text.data() + at + std::countr_zero(ends);
      if (end < start) continue;  // The second half of a CRLF.
      visit(std::string_view(start, end));
      start = end + 1 + (end[0] == '\r' && end[1] == '\n');
    }
  }
}

struct KeyValue {
  std::string_view key;
  std::string_view value;
};

// Where a line's key ends.
struct Cut {
  // With too few separators, the whole line is the key.
  MR_INLINE KeyValue Apply(std::string_view line) const {
    const size_t at = Find(line);
    if (at == std::string_view::npos) return {line, ""};
    return {{line.begin(), line.begin() + at}, {line.begin() + at + separator.size(), line.end()}};
  }

  // The separator that follows the key, or npos.
  MR_INLINE size_t Find(std::string_view line) const {
    if (fields == 1 && separator.size() == 1) [[likely]] {
      const auto start = mr::LoadPrefix<mr::Bytes16>(line.data(), line.size());
      const uint32_t found = mr::BitMask(start == static_cast<signed char>(separator[0]));
      if (found == 0 && line.size() > sizeof start) return line.find(separator[0], sizeof start);
      const size_t at = std::countr_zero(found);
      return at < line.size() ? at : std::string_view::npos;
    }
    size_t at = line.find(separator);
    for (int64_t n = 1; n < fields && at != std::string_view::npos; ++n) {
      at = line.find(separator, at + separator.size());
    }
    return at;
  }

  std::string separator = "\t";  // Never empty.
  int64_t fields = 1;
};

}  // namespace millrace::streaming
