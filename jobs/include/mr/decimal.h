// Exact decimal numbers, for money, scores and any sum that must not depend on its order.
#pragma once

#include <mr/codec.h>
#include <mr/task.h>
#include <mr/text.h>

#include <array>
#include <charconv>
#include <compare>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace mr {
namespace internal {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

inline constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 20> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Writes a value below 10^width with leading zeros. It may scribble on 8 bytes past them.
[[gnu::noinline]] inline char* PutPadded(char* to, uint64_t value, int width) {
  if (width > 8) {
    to = PutPadded(to, value / kPowersOfTen[8], width - 8);
    value %= kPowersOfTen[8];
    width = 8;
  }
  Store(to, (EightDigits(value) | 0x3030303030303030) >> (64 - 8 * width));
  return to + width;
}

}  // namespace internal

// A number of up to 38 significant digits. Arithmetic is exact, and so associative: 0.1 + 0.2 is
// 0.3. A result that needs more digits fails the job, as mr::Refuse does.
class Decimal {
 public:
  // The number as 0.DIGITS times ten to the `point`, with no zero at either end of DIGITS.
  struct Digits {
    bool negative = false;
    int point = 0;
    int size = 0;  // Zero has no digits.
    char text[64];
  };

  // Every number that can be is held with this many places, so that adding is one integer addition.
  static constexpr int kUsualScale = 18;

  constexpr Decimal() = default;
  // Implicit from integers. A double is not exact, so it does not convert.
  template <std::integral Integer>
  constexpr Decimal(Integer whole)
      : Decimal(internal::Int128{whole} * int64_t{internal::kPowersOfTen[kUsualScale]},
                kUsualScale) {}
  // `units` divided by ten to the `scale`, which is within 400 of 0: Decimal(1999, 2) is 19.99.
  constexpr Decimal(internal::Int128 units, int scale)
      : low_(static_cast<uint64_t>(units)),
        high_(static_cast<int64_t>(units >> 64)),
        scale_(scale) {}

  // The same from ASCII digits. Empty if the number is out of range.
  static std::optional<Decimal> FromDigits(bool negative, std::string_view digits, int64_t scale);

  constexpr internal::Int128 units() const { return (internal::Int128{high_} << 64) | low_; }
  constexpr int scale() const { return scale_; }

  Digits ToDigits() const;
  // Empty if the number has a fraction or does not fit.
  std::optional<int64_t> ToInteger() const;
  // The double nearest to this number divided by `divisor`, which is positive.
  double ToDouble(uint64_t divisor = 1) const;

  friend Decimal operator+(Decimal a, Decimal b) {
    internal::Int128 sum;
    if (a.scale_ == b.scale_ && !__builtin_add_overflow(a.units(), b.units(), &sum)) [[likely]] {
      return {sum, a.scale_};
    }
    return AddUnlike(a, b);
  }
  friend Decimal operator*(Decimal a, Decimal b) { return Multiply(a, b); }
  friend Decimal operator-(Decimal a, Decimal b) { return a + -b; }
  Decimal operator-() const {
    internal::Int128 negated;
    if (__builtin_sub_overflow(0, units(), &negated)) Overflow();
    return {negated, scale_};
  }
  Decimal& operator+=(Decimal other) { return *this = *this + other; }
  Decimal& operator-=(Decimal other) { return *this = *this - other; }

  friend std::strong_ordering operator<=>(Decimal a, Decimal b) {
    if (a.scale_ > b.scale_) return 0 <=> (b <=> a);
    // A number too large to be given the other's scale is the larger in magnitude.
    return a.Rescale(b.scale_) ? a.units() <=> b.units() : a.units() <=> 0;
  }
  friend bool operator==(Decimal a, Decimal b) { return (a <=> b) == 0; }

 private:
  // Long numbers are written in parts of this many digits.
  static constexpr int kPartSize = 18;
  static constexpr uint64_t kPart = internal::kPowersOfTen[kPartSize];
  static constexpr int kMaxScale = 400;

  [[noreturn, gnu::cold]] static void Overflow() {
    Refuse("an exact decimal result needs more than 38 digits; round the input");
  }
  static Decimal AddUnlike(Decimal a, Decimal b);
  static Decimal Multiply(Decimal a, Decimal b);

  internal::Uint128 Magnitude() const {
    const auto bits = static_cast<internal::Uint128>(units());
    return high_ < 0 ? -bits : bits;
  }
  [[gnu::noinline]] static char* PutMagnitude(char* to, internal::Uint128 value) {
    if (value < kPart) return internal::PutDigits(to, static_cast<uint64_t>(value));
    const internal::Uint128 upper = value / kPart;
    const auto lower = static_cast<uint64_t>(value - upper * kPart);
    return internal::PutPadded(PutMagnitude(to, upper), lower, kPartSize);
  }
  // Raises the scale to at least `scale`. Returns false, and changes nothing, if that overflows.
  bool Rescale(int scale);
  // The same number with the least scale.
  Decimal Trimmed() const;

  // Two halves, since a 128-bit member would pad the class to 32 bytes.
  uint64_t low_ = 0;
  int64_t high_ = 0;
  int scale_ = kUsualScale;
};

[[gnu::noinline]] inline bool Decimal::Rescale(int scale) {
  if (scale <= scale_) return true;
  internal::Int128 scaled = units();
  for (int left = scale - scale_; left > 0; left -= 18) {
    const auto factor = static_cast<int64_t>(internal::kPowersOfTen[left < 18 ? left : 18]);
    if (__builtin_mul_overflow(scaled, factor, &scaled)) return false;
  }
  *this = {scaled, scale};
  return true;
}

[[gnu::noinline]] inline Decimal Decimal::Trimmed() const {
  if (units() == 0) return {0, -kMaxScale};
  Decimal trimmed = *this;
  for (int zeros = 16; zeros > 0; zeros /= 2) {
    const auto factor = static_cast<int64_t>(internal::kPowersOfTen[zeros]);
    while (trimmed.units() % factor == 0) {
      trimmed = {trimmed.units() / factor, trimmed.scale_ - zeros};
    }
  }
  return trimmed;
}

[[gnu::noinline]] inline Decimal Decimal::AddUnlike(Decimal a, Decimal b) {
  for (bool trimmed = false;; trimmed = true) {
    internal::Int128 sum;
    if (a.Rescale(b.scale_) && b.Rescale(a.scale_) &&
        !__builtin_add_overflow(a.units(), b.units(), &sum)) {
      return {sum, a.scale_};
    }
    if (trimmed) Overflow();
    a = a.Trimmed();
    b = b.Trimmed();
  }
}

[[gnu::noinline]] inline Decimal Decimal::Multiply(Decimal a, Decimal b) {
  a = a.Trimmed();
  b = b.Trimmed();
  internal::Int128 units;
  if (__builtin_mul_overflow(a.units(), b.units(), &units)) Overflow();
  if (units == 0) return {};
  Decimal product(units, a.scale_ + b.scale_);
  if (product.scale_ > kMaxScale || product.scale_ < -kMaxScale) Overflow();
  product.Rescale(kUsualScale);
  return product;
}

[[gnu::noinline]] inline std::optional<Decimal> Decimal::FromDigits(bool negative,
                                                                    std::string_view digits,
                                                                    int64_t scale) {
  while (digits.starts_with('0')) digits.remove_prefix(1);
  for (; digits.ends_with('0'); --scale) digits.remove_suffix(1);
  if (digits.empty()) return Decimal();
  if (scale > kMaxScale || scale < -kMaxScale) return {};
  internal::Int128 units = 0;
  for (const char digit : digits) {
    if (__builtin_mul_overflow(units, 10, &units) ||
        __builtin_add_overflow(units, negative ? '0' - digit : digit - '0', &units)) {
      return {};
    }
  }
  Decimal number(units, static_cast<int>(scale));
  number.Rescale(kUsualScale);
  return number;
}

[[gnu::noinline]] inline Decimal::Digits Decimal::ToDigits() const {
  Digits digits;
  if (units() == 0) return digits;
  digits.negative = high_ < 0;
  // A number with two places ends in many zeros, and it is quicker not to write them.
  constexpr int kLikelyZeros = kUsualScale - 2;
  internal::Uint128 magnitude = Magnitude();
  int zeros = 0;
  if (const auto shorter = magnitude / internal::kPowersOfTen[kLikelyZeros];
      shorter * internal::kPowersOfTen[kLikelyZeros] == magnitude) {
    magnitude = shorter;
    zeros = kLikelyZeros;
  }
  char* end = PutMagnitude(digits.text, magnitude);
  digits.point = static_cast<int>(end - digits.text) + zeros - scale_;
  while (end[-1] == '0') --end;
  digits.size = static_cast<int>(end - digits.text);
  return digits;
}

inline std::optional<int64_t> Decimal::ToInteger() const {
  Decimal whole = Trimmed();
  if (whole.scale_ > 0 || !whole.Rescale(0)) return {};
  const auto narrow = static_cast<int64_t>(whole.units());
  return narrow == whole.units() ? std::optional(narrow) : std::nullopt;
}

[[gnu::noinline]] inline double Decimal::ToDouble(uint64_t divisor) const {
  // Divides longhand and lets from_chars round. The quotient either ends within these places, or
  // is further than they reach from every point midway between two doubles.
  const int places = 76 + (scale_ < 0 ? -scale_ : scale_);
  char text[200 + kMaxScale];
  char* end = Store(PutMagnitude(text, Magnitude() / divisor), '.');
  internal::Uint128 rest = Magnitude() % divisor;
  for (int done = 0; done < places && rest != 0; done += kPartSize) {
    const auto part = static_cast<uint64_t>(rest * kPart / divisor);
    rest = rest * kPart - internal::Uint128{part} * divisor;
    end = internal::PutPadded(end, part, kPartSize);
  }
  end = Text<int>::Put(Store(end, 'e'), -scale_);
  // from_chars leaves this value alone if the number is beyond a double's range.
  double result = scale_ < 0 ? std::numeric_limits<double>::infinity() : 0;
  std::from_chars(text, end, result);
  return high_ < 0 ? -result : result;
}

// Plain notation, with no trailing zeros: 2999.5, 3000.
template <>
struct Text<Decimal> {
  static size_t MaxSize(const Decimal& number) {
    return 48 + (number.scale() < 0 ? -number.scale() : number.scale());
  }
  [[gnu::noinline]] static char* Put(char* to, const Decimal& number) {
    const auto [negative, point, size, text] = number.ToDigits();
    if (negative) *to++ = '-';
    // Place 0 is that of the first digit. There is always one before the point.
    for (int place = point > 0 ? 0 : point - 1; place < point || place < size; ++place) {
      if (place == point) *to++ = '.';
      *to++ = place >= 0 && place < size ? text[place] : '0';
    }
    return to;
  }
};

// Two bytes for the sign and the point's place, then half a byte for each digit plus one, then a
// half byte of zero. In a negative number, every bit is inverted.
template <>
struct Codec<Decimal> {
  static constexpr int kWidth = kVariable;
  static constexpr uint16_t kZero = 0x8000;
  static constexpr int kPointZero = 0xC000;

  static size_t Size(const Decimal& number, bool) { return 3 + number.ToDigits().size / 2; }
  [[gnu::noinline]] static char* Put(char* to, const Decimal& number, bool) {
    const auto [negative, point, size, text] = number.ToDigits();
    const int flip = negative ? -1 : 0;
    to = Codec<uint16_t>::Put(to, size == 0 ? kZero : (kPointZero + point) ^ flip, false);
    for (int i = 0; i <= size; i += 2) {
      const int first = i < size ? text[i] - '0' + 1 : 0;
      const int second = i + 1 < size ? text[i + 1] - '0' + 1 : 0;
      *to++ = static_cast<char>((first << 4 | second) ^ flip);
    }
    return to;
  }
  [[gnu::noinline]] static Decimal Get(Decoder& from, bool) {
    const uint16_t head = Codec<uint16_t>::Get(from, false);
    const int flip = head < kZero ? -1 : 0;
    char text[42];
    int size = 0;
    for (int pair = -1; (pair & 0x0F) != 0;) {
      pair = (*from.Take(1) ^ flip) & 0xFF;
      if (pair >> 4 != 0) text[size++] = static_cast<char>('0' + (pair >> 4) - 1);
      if ((pair & 0x0F) != 0) text[size++] = static_cast<char>('0' + (pair & 0x0F) - 1);
    }
    const int point = ((head ^ flip) & 0xFFFF) - kPointZero;
    return Decimal::FromDigits(flip != 0, std::string_view(text, size), size - point).value();
  }
};

}  // namespace mr
