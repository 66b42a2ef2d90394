// How a reducer asks a worker for map outputs.
//
//   POST /shuffle?job=ID&partition=N[&lz4=1]
//   Authorization: Bearer TOKEN
//
// The body lists map attempts, 8 bytes each. For each in turn, the answer has the size of its index
// row (4 bytes), the row, and the partition's runs. A size of 0 says that the output is lost.
// With lz4=1 the answer comes in frames. All numbers are little-endian.
#pragma once

#include <cstddef>
#include <cstdint>

namespace millrace::shuffle_protocol {

inline constexpr char kPath[] = "/shuffle";
inline constexpr size_t kMaxMapsPerRequest = 256;

// Followed by `stored_size` bytes: an LZ4 block if that is less than `size`, else the plain bytes.
struct FrameHeader {
  uint32_t size;
  uint32_t stored_size;
};
inline constexpr size_t kMaxFrameSize = 256 << 10;

}  // namespace millrace::shuffle_protocol
