// XXH3, which is the same in every process and release.
#pragma once

#include <cstdint>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace millrace {

// For long input. It uses the processor's widest vectors.
uint64_t Checksum(std::string_view bytes);

// The partition of a key, in a job with no partitioner of its own. Outputs depend on it, so it must
// never change.
inline uint32_t HashPartition(std::string_view key, uint32_t partitions) {
  return (XXH3_64bits(key.data(), key.size()) >> 32) * partitions >> 32;
}

}  // namespace millrace
