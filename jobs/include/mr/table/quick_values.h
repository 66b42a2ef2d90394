// The fast path's values: plain numbers and ISO dates, converted many digits at a time.
//
// Lengths and signs are as good as random in real data, so no branch goes by them in the usual
// case.
#pragma once

#include <mr/bytes.h>
#include <mr/date.h>
#include <mr/decimal.h>
#include <mr/table/quick.h>

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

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

// A decimal's units, if it has up to kMaxQuickDigits digits and perhaps an exponent like e+05.
[[gnu::noinline]] inline bool ReadLongDecimal(const char* text, size_t size, const QuickForm& form,
                                              Int128& units) {
  const int negative = *text == '-';
  text += negative;
  size -= negative;
  if (size - 1 >= 31) return false;
  bool sound = true;
  size_t zeros = Decimal::kUsualScale;
  if (size > 4 && LowerCase(text[size - 4]) == 'e') {
    size -= 4;
    sound = text[size + 1] == '+' || text[size + 1] == '-';
    zeros += Signed(DigitsBefore(text + size + 4, 2, sound), text[size + 1] == '-');
  }
  const size_t whole = std::countr_zero(BitMask(Load<Bytes16>(text) == form.mark) | 1U << size);
  const size_t places = size - whole - (whole != size);
  zeros -= places;
  if (whole == 0 || whole + 1 == size || whole + places > kMaxQuickDigits) return false;
  if (zeros >= kPowersOfTen.size()) return false;
  if (form.mark_may_group && places == 3 && whole <= 3 && *text != '0') return false;
  const uint64_t before = DigitsBefore(text + whole, whole, sound) * kPowersOfTen[places];
  const Uint128 magnitude =
      Uint128{before + DigitsBefore(text + size, places, sound)} * kPowersOfTen[zeros];
  units = static_cast<Int128>((magnitude ^ -Int128{negative}) + negative);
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

// Reads eight bytes such as "09:30:15" as three numbers of two digits, parted by `mark`.
MR_INLINE bool ReadThreePairs(const char* text, uint64_t mark, int (&pairs)[3]) {
  constexpr uint64_t kMarks = 0x0000'0100'0001'0000;
  const uint64_t digits = Load<uint64_t>(text) ^ 0x3030'0030'3000'3030 ^ kMarks * mark;
  const uint64_t joined = digits * 10 + (digits >> 8);
  for (int i = 0; i < 3; ++i) pairs[i] = static_cast<uint8_t>(joined >> 24 * i);
  return (NonDigits(digits) | (digits & kMarks * 0xFF)) == 0;
}

inline constexpr size_t kIsoDateSize = 10;

// Reads the start of `text` as 2024-03-01.
MR_INLINE bool ReadIsoDate(const char* text, Date& value) {
  int pairs[3];
  if (!ReadThreePairs(text + 2, '-', pairs) || !IsDigit(text[0]) || !IsDigit(text[1])) return false;
  const int century = (text[0] - '0') * 10 + (text[1] - '0');
  const std::optional<Date> date = Date::FromParts(century * 100 + pairs[0], pairs[1], pairs[2]);
  value = date.value_or(Date());
  return date.has_value();
}

// Reads 2024-03-01T09:30:15 or 2024-03-01 09:30:15, perhaps with a Z.
MR_INLINE bool ReadIsoTime(const char* text, size_t size, Time& value) {
  constexpr size_t kSize = kIsoDateSize + 9;
  if (size != kSize && (size != kSize + 1 || text[kSize] != 'Z')) return false;
  Date date;
  int clock[3];
  if (!ReadIsoDate(text, date) || (text[kIsoDateSize] != 'T' && text[kIsoDateSize] != ' ') ||
      !ReadThreePairs(text + kIsoDateSize + 1, ':', clock)) {
    return false;
  }
  const int seconds = (clock[0] * 60 + clock[1]) * 60 + clock[2];
  value = Time::FromMicros(date.days() * Time::kDay + seconds * Time::kSecond);
  return clock[0] < 24 && clock[1] < 60 && clock[2] < 60;
}

}  // namespace mr::internal
