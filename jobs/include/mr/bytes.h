// Wide loads and compares on short text, for code that runs once per record.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define MR_INLINE [[gnu::always_inline]] inline
// For rare paths only: GCC also optimises for size whatever must run before or after a call to it.
#define MR_COLD [[gnu::noinline, gnu::cold]]

namespace mr {

static_assert(std::endian::native == std::endian::little);

// Sixteen bytes. Comparing them with a char gives all ones in each byte that passes.
using Bytes16 = signed char __attribute__((vector_size(16)));

template <class T>
MR_INLINE T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
MR_INLINE char* Store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

// Reverses an unsigned integer's bytes: big-endian bytes sort as the number does.
template <class T>
MR_INLINE T SwapBytes(T value) {
  return static_cast<T>(__builtin_bswap64(value) >> (64 - 8 * sizeof(T)));
}

// Whether `width` bytes can be read at `from`, given that the text there has `size`. Memory is
// mapped by the page, so a load that stays in its first page is safe. Sanitizers disagree.
MR_INLINE bool CanLoad([[maybe_unused]] const char* from, size_t size, size_t width) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(MR_EXACT_LOADS)
  return size >= width;
#else
  // An empty view may point just past its page, or nowhere, so a page's first byte is left out.
  (void)size;
  return (reinterpret_cast<uintptr_t>(from) - 1) % 4096 < 4096 - width;
#endif
}

template <class T>
MR_COLD T LoadExactly(const char* from, size_t size) {
  T value{};
  if (size != 0) std::memcpy(&value, from, size < sizeof value ? size : sizeof value);
  return value;
}

// The first sizeof(T) bytes of a text. Any past its `size` hold garbage.
template <class T>
MR_INLINE T LoadPrefix(const char* from, size_t size) {
  if (!CanLoad(from, size, sizeof(T))) [[unlikely]] {
    return LoadExactly<T>(from, size);
  }
  asm("" : "+r"(from));  // Hides the text's bounds from the optimiser.
  return Load<T>(from);
}

// All ones in the first `count` bytes of a T, which is at most 16 bytes. count <= 16.
template <class T>
MR_INLINE T FirstBytes(size_t count) {
  alignas(32) static constexpr uint64_t kRamp[4] = {~0ULL, ~0ULL, 0, 0};
  return Load<T>(reinterpret_cast<const char*>(kRamp) + 16 - count);
}

// Bit i is set if byte i passed a comparison.
MR_INLINE uint32_t BitMask(Bytes16 passed) {
#ifdef __SSE2__
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(passed));
#else
  const auto gather = [&](int half) {
    const auto bytes = Load<uint64_t>(reinterpret_cast<const char*>(&passed) + 8 * half);
    return static_cast<uint32_t>((bytes & 0x8080808080808080) * 0x0002040810204081 >> 56);
  };
  return gather(0) | gather(1) << 8;
#endif
}

// As a == b, without a call for short text.
MR_INLINE bool SameText(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 32) return a == b;
  const auto same_from = [&](size_t at) {
    return BitMask(LoadPrefix<Bytes16>(a.data() + at, size - at) ==
                   LoadPrefix<Bytes16>(b.data() + at, size - at));
  };
  if (size > 16) return (same_from(0) & same_from(size - 16)) == 0xFFFF;
  return static_cast<size_t>(std::countr_one(same_from(0))) >= size;
}

// Copies, and returns the end of the copy. It may scribble on 16 bytes past that.
MR_INLINE char* CopyLoosely(char* to, const char* from, size_t size) {
  if (size <= 16) {
    Store(to, LoadPrefix<Bytes16>(from, size));
  } else {
    std::memcpy(to, from, size);
  }
  return to + size;
}

}  // namespace mr
