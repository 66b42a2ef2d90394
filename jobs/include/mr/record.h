// An emitted record as bytes, the same in memory, on disk and on the wire:
//
//   [key size] [value size] key value
//
// A size is left out if the job's layout fixes it. Otherwise it is one byte below 255, or 255 and
// then four bytes.
#pragma once

#include <mr/abi.h>
#include <mr/bytes.h>

#include <string_view>

namespace mr::abi {

inline constexpr size_t kMaxRecordHeader = 10;

struct Record {
  const char* bytes;  // The key, and straight after it the value.
  size_t key_size;
  size_t value_size;

  std::string_view key() const { return {bytes, key_size}; }
  std::string_view value() const { return {bytes + key_size, value_size}; }
  const char* end() const { return bytes + key_size + value_size; }
};

MR_INLINE char* PutSize(char* to, int width, size_t size) {
  if (width != kVariable) return to;
  if (size < 255) return Store<uint8_t>(to, size);
  return Store<uint32_t>(Store<uint8_t>(to, 255), size);
}

MR_INLINE size_t GetSize(const char*& from, int width) {
  if (width != kVariable) return width;
  const auto size = static_cast<uint8_t>(*from++);
  if (size < 255) [[likely]] {
    return size;
  }
  from += sizeof(uint32_t);
  return Load<uint32_t>(from - sizeof(uint32_t));
}

MR_INLINE Record ParseRecord(const char* from, const Layout& layout) {
  const size_t key_size = GetSize(from, layout.key_width);
  const size_t value_size = GetSize(from, layout.value_width);
  return {from, key_size, value_size};
}

}  // namespace mr::abi
