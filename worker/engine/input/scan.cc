#include "worker/engine/input/scan.h"

#include <bit>

// Highway compiles this file once for each instruction set.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/engine/input/scan.cc"
#include <hwy/foreach_target.h>  // NOLINT(bugprone-suspicious-include)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A bit for each of 64 bytes that is `wanted`.
HWY_INLINE uint64_t Find(const char* text, uint8_t wanted) {
  const hn::CappedTag<uint8_t, 64> lanes;
  uint64_t found = 0;
  for (size_t i = 0; i < 64; i += hn::Lanes(lanes)) {
    const auto bytes = hn::LoadU(lanes, reinterpret_cast<const uint8_t*>(text + i));
    uint64_t bits = 0;
    hn::StoreMaskBits(lanes, hn::Eq(bytes, hn::Set(lanes, wanted)),
                      reinterpret_cast<uint8_t*>(&bits));
    found |= bits << i;
  }
  return found;
}

// Positions are written kGroup at a time whether or not there are that many, which spares the
// branch that a loop over the bits would mispredict.
template <int kGroup>
HWY_INLINE LineEnds Scan(const char* text, size_t begin, size_t end, uint32_t* positions) {
  uint32_t* next = positions;
  uint64_t any_cr = 0;
  for (size_t at = begin; at < end; at += 64) {
    const uint64_t within = end - at < 64 ? ~(~uint64_t{0} << (end - at)) : ~uint64_t{0};
    const uint64_t cr = Find(text + at, '\r') & within;
    uint64_t found = cr | (Find(text + at, '\n') & within);
    any_cr |= cr;
    uint32_t* to = next;
    next += std::popcount(found);
    do {
      for (int i = 0; i < kGroup; ++i) {
        *to++ = at + std::countr_zero(found);
        found &= found - 1;
        asm("" : "+r"(to));  // Keeps the compiler from packing these into slower vector code.
      }
    } while (found != 0);
  }
  return {static_cast<size_t>(next - positions), any_cr != 0};
}

LineEnds FindLineEnds(const char* text, size_t begin, size_t end, bool sparse,
                      uint32_t* positions) {
  return sparse ? Scan<2>(text, begin, end, positions) : Scan<8>(text, begin, end, positions);
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(FindLineEnds);

LineEnds FindLineEnds(const char* text, size_t begin, size_t end, bool sparse,
                      uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(FindLineEnds)(text, begin, end, sparse, positions);
}

}  // namespace millrace
#endif
