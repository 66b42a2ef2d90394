// Finds line ends with the widest vectors that the processor has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace millrace {

// A scan reads up to this many bytes past its end, and scribbles on as many positions.
inline constexpr size_t kScanSlack = 64;

struct LineEnds {
  size_t count = 0;
  bool has_cr = false;
};

// Writes the position of each LF and CR in text[begin, end). `sparse` is a hint that lines are
// long.
LineEnds FindLineEnds(const char* text, size_t begin, size_t end, bool sparse, uint32_t* positions);

}  // namespace millrace
