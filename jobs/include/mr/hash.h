// A hash for a job's own Partition.
#pragma once

#include <cstdint>
#include <string_view>

namespace mr {

// The same on every machine and in every release, which std::hash is not. It is 64-bit FNV-1a
// with its halves folded together, so that the low bits depend on all the others.
constexpr uint32_t Hash(std::string_view text) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001B3;
  return static_cast<uint32_t>(hash ^ hash >> 32);
}

}  // namespace mr
