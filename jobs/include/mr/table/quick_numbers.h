// The fast path's numbers: -DIGITS or -DIGITS.DIGITS, converted sixteen bytes at a time.
//
// Lengths and signs are as good as random in real data, so no branch goes by them in the usual
// case.
#pragma once

#include <mr/bytes.h>
#include <mr/decimal.h>
#include <mr/table/quick.h>

#include <array>
#include <bit>
#include <cstdint>

namespace mr::internal {

// Sixteen bytes as two numbers of eight digits.
struct Sixteen {
  // Bytes that `keep` masks out count as zeros.
  MR_INLINE Sixteen(const char* text, Bytes16 keep) {
    using Unsigned16 = unsigned char __attribute__((vector_size(16)));
    const Bytes16 digits = (Load<Bytes16>(text) ^ '0') & keep;
    sound = BitMask(reinterpret_cast<Unsigned16>(digits) <= 9) == 0xFFFF;
#ifdef __SSE2__
    // Each step joins neighbouring lanes, as FromEightDigits does.
    __m128i lanes = reinterpret_cast<__m128i>(digits);
    lanes = _mm_srli_epi16(_mm_mullo_epi16(lanes, _mm_set1_epi16(10 << 8 | 1)), 8);
    lanes = _mm_madd_epi16(lanes, _mm_set1_epi32(1 << 16 | 100));
    lanes = _mm_madd_epi16(_mm_packs_epi32(lanes, lanes), _mm_set1_epi32(1 << 16 | 10000));
    const auto both = Load<uint64_t>(&lanes);
    high = static_cast<uint32_t>(both);
    low = both >> 32;
#else
    const auto halves = Load<std::array<uint64_t, 2> >(&digits);
    high = FromEightDigits(halves[0]);
    low = FromEightDigits(halves[1]);
#endif
  }

  uint64_t value() const { return high * kPowersOfTen[8] + low; }

  bool sound;  // All that were kept are digits.
  uint64_t high;
  uint64_t low;
};

inline constexpr size_t kMaxQuickDigits = 19;

// The value of the `size` bytes before `end`, up to kMaxQuickDigits. Clears `sound` on a non-digit.
MR_INLINE uint64_t DigitsBefore(const char* end, size_t size, bool& sound) {
  const Sixteen last(end - 16, ~FirstBytes<Bytes16>(size < 16 ? 16 - size : 0));
  sound &= last.sound;
  if (size <= 16) return last.value();
  const uint64_t first = (Load<uint64_t>(end - size) ^ 0x3030303030303030) << (192 - 8 * size);
  sound &= NonDigits(first) == 0;
  return FromEightDigits(first) * kPowersOfTen[16] + last.value();
}

// `negative` is 0 or 1.
MR_INLINE int64_t Signed(uint64_t magnitude, uint64_t negative) {
  return static_cast<int64_t>((magnitude ^ -negative) + negative);
}

// The ReadQuickly functions decline any `size` past that of a number, however large.

// An integer may end in .0.
MR_INLINE bool ReadQuickly(const char* text, size_t size, const QuickForm& form, int64_t& value) {
  const char* end = text + size;
  const uint64_t negative = *text == '-';
  size -= negative;
  if (size - 1 >= kMaxQuickDigits) return false;
  if (end[-2] == form.mark[0] && end[-1] == '0' && size > 2) [[unlikely]] {
    end -= 2;
    size -= 2;
  }
  bool sound = true;
  const uint64_t magnitude = DigitsBefore(end, size, sound);
  value = Signed(magnitude, negative);
  return sound && magnitude <= INT64_MAX;
}

// A decimal's units, if it has up to 18 digits on either side of its mark.
[[gnu::noinline]] inline bool ReadLongDecimal(const char* text, size_t size, const QuickForm& form,
                                              Int128& units) {
  constexpr size_t kScale = Decimal::kUsualScale;
  const uint64_t negative = *text == '-';
  text += negative;
  size -= negative;
  if (size - 1 >= 31) return false;
  const size_t whole = std::countr_zero(BitMask(Load<Bytes16>(text) == form.mark) | 1U << size);
  const size_t places = size - whole - (whole != size);
  if (whole - 1 >= kScale || places > kScale || whole + 1 == size) return false;
  if (form.mark_may_group && places == 3 && whole <= 3 && *text != '0') return false;
  bool sound = true;
  const uint64_t before = DigitsBefore(text + whole, whole, sound);
  const uint64_t after = DigitsBefore(text + size, places, sound) * kPowersOfTen[kScale - places];
  units =
      Int128{Signed(before, negative)} * int64_t{kPowersOfTen[kScale]} + Signed(after, negative);
  return sound;
}

// For sixteen bytes with a mark in the ninth: which are digits, by how many come before the mark
// (from 1) and by the size of the mark and those after it.
alignas(16) inline constexpr auto kDigitsRoundMark = [] {
  std::array<std::array<std::array<signed char, 16>, 9>, 8> masks = {};
  for (int whole = 1; whole <= 8; ++whole) {
    for (int tail = 0; tail <= 8; ++tail) {
      for (int i = 8 - whole; i < 8 + tail; ++i) masks[whole - 1][tail][i] = i == 8 ? 0 : -1;
    }
  }
  return masks;
}();

MR_INLINE bool ReadQuickly(const char* text, size_t size, const QuickForm& form, Decimal& value) {
  // The mark is sought from the end, which is known before the start is.
  const char* const end = text + size;
  const uint32_t marks = BitMask(Load<Bytes16>(end - 16) == form.mark) | 1U << 16;
  const uint64_t negative = *text == '-';
  if (size <= 16) [[likely]] {
    const size_t mark = std::countr_zero(marks >> (16 - size));
    const size_t whole = mark - negative;
    const size_t tail = size - mark;
    if (whole - 1 < 8 && (form.short_tails >> tail & 1) != 0) [[likely]] {
      const Sixteen digits(text + mark - 8, Load<Bytes16>(&kDigitsRoundMark[whole - 1][tail]));
      constexpr int kPlaces = 7;
      const int64_t units = Signed(digits.high * kPowersOfTen[kPlaces] + digits.low, negative);
      value = {Int128{units} * int64_t{kPowersOfTen[Decimal::kUsualScale - kPlaces]},
               Decimal::kUsualScale};
      return digits.sound;
    }
  }
  Int128 units = 0;
  const bool read = ReadLongDecimal(text, size, form, units);
  value = {units, Decimal::kUsualScale};
  return read;
}

}  // namespace mr::internal
