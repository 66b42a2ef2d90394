// An exact mean that can be combined in any grouping.
#pragma once

#include <mr/decimal.h>

#include <cstdint>

namespace mr {

// A sum and a count. Emit one number, add with += in Combine, and it prints as the mean.
class Mean {
 public:
  Mean() : Mean(0, 0) {}
  Mean(Decimal number) : Mean(number, 1) {}
  Mean(Decimal sum, uint64_t count)
      : low_(static_cast<uint64_t>(sum.units())),
        high_(static_cast<int64_t>(sum.units() >> 64)),
        count_and_scale_(count << kScaleBits | static_cast<uint16_t>(sum.scale())) {}

  Decimal sum() const { return {units(), static_cast<int16_t>(count_and_scale_)}; }
  uint64_t count() const { return count_and_scale_ >> kScaleBits; }
  // The double nearest to the true mean, or NaN if there are no numbers.
  double value() const { return count() == 0 ? __builtin_nan("") : sum().ToDouble(count()); }

  MR_INLINE Mean& operator+=(const Mean& other) {
    internal::Int128 sum;
    if (static_cast<uint16_t>(count_and_scale_ ^ other.count_and_scale_) != 0 ||
        __builtin_add_overflow(units(), other.units(), &sum)) [[unlikely]] {
      return AddUnlike(other);
    }
    low_ = static_cast<uint64_t>(sum);
    high_ = static_cast<int64_t>(sum >> 64);
    count_and_scale_ += other.count() << kScaleBits;
    return *this;
  }

 private:
  static constexpr int kScaleBits = 16;

  internal::Int128 units() const { return internal::Int128{high_} << 64 | low_; }
  [[gnu::noinline]] Mean& AddUnlike(const Mean& other) {
    return *this = {sum() + other.sum(), count() + other.count()};
  }

  // Packed into 24 bytes, since the combiner's speed goes by how much of its table is in cache.
  uint64_t low_;
  int64_t high_;
  uint64_t count_and_scale_;
};

// Its own bytes, which are quick to copy but in no useful order: a Mean is a value, not a key.
template <>
struct Codec<Mean> {
  static constexpr int kWidth = sizeof(Mean);
  static char* Put(char* to, const Mean& mean, bool) { return Store(to, mean); }
  static Mean Get(Decoder& from, bool) {
    return std::bit_cast<Mean>(Load<std::array<char, kWidth>>(from.Take(kWidth)));
  }
};

template <>
struct Text<Mean> {
  static size_t MaxSize(const Mean&) { return Text<double>::MaxSize(0); }
  static char* Put(char* to, const Mean& mean) { return Text<double>::Put(to, mean.value()); }
};

}  // namespace mr
