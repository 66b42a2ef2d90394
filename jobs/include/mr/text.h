// How values are printed in the output. To print a type of your own, specialise Text:
//
//   static size_t MaxSize(const T&);
//   static char* Put(char* to, const T&);  // Returns the end, and may scribble 16 bytes past it.
#pragma once

#include <mr/bytes.h>
#include <mr/codec.h>

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

namespace mr {

template <class T>
struct Text;

template <class T>
concept Printable = requires(const T& value) { Text<T>::MaxSize(value); };

template <Printable T>
std::string ToString(const T& value) {
  std::string text(Text<T>::MaxSize(value) + abi::Window::kSlack, '\0');
  text.erase(Text<T>::Put(text.data(), value) - text.data());
  return text;
}

template <std::convertible_to<std::string_view> T>
struct Text<T> {
  static size_t MaxSize(std::string_view text) { return text.size(); }
  static char* Put(char* to, std::string_view text) {
    return CopyLoosely(to, text.data(), text.size());
  }
};

template <size_t kSize>
struct Text<std::array<char, kSize>> {
  static size_t MaxSize(const std::array<char, kSize>&) { return kSize; }
  static char* Put(char* to, const std::array<char, kSize>& bytes) { return Store(to, bytes); }
};

template <>
struct Text<char> {
  static size_t MaxSize(char) { return 1; }
  static char* Put(char* to, char c) { return Store(to, c); }
};

template <>
struct Text<bool> {
  static size_t MaxSize(bool) { return 5; }
  static char* Put(char* to, bool value) {
    return Text<std::string_view>::Put(to, value ? "true" : "false");
  }
};

namespace internal {

// Messages are put together here, since inlining std::string's code at each use compiles slowly.
MR_COLD inline void Append(std::string& to, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) to.append(part);
}

MR_COLD inline std::string Concat(std::initializer_list<std::string_view> parts) {
  std::string text;
  Append(text, parts);
  return text;
}

// The eight digits of n < 10^8, one to a byte and the first lowest. Each step halves every lane at
// once, dividing by a multiply and a shift.
MR_INLINE uint64_t EightDigits(uint64_t n) {
  const uint64_t fours = n / 10000 | n % 10000 << 32;
  const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - tens * 10) << 8;
}

// The inverse. Each step joins neighbouring lanes with one multiply.
MR_INLINE uint64_t FromEightDigits(uint64_t digits) {
  const uint64_t twos = digits * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF;
  const uint64_t fours = twos * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF;
  return fours * (10000ULL << 32 | 1) >> 32;
}

// Not zero if any byte is above 9.
MR_INLINE uint64_t NonDigits(uint64_t digits) {
  return ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
}

// About three times as fast as std::to_chars on long numbers.
MR_INLINE char* PutDigits(char* to, uint64_t n) {
  constexpr uint64_t kZeros = 0x3030303030303030;
  constexpr uint64_t kGroup = 100'000'000;
  const auto put_first = [&](uint64_t group) {
    const uint64_t digits = EightDigits(group);
    const int zeros = std::countr_zero(digits | 1ULL << 56) / 8;
    to = Store(to, (digits | kZeros) >> 8 * zeros) - zeros;
  };
  if (n < kGroup) {
    put_first(n);
    return to;
  }
  if (n < kGroup * kGroup) {
    put_first(n / kGroup);
  } else {
    put_first(n / kGroup / kGroup);
    to = Store(to, EightDigits(n / kGroup % kGroup) | kZeros);
  }
  return Store(to, EightDigits(n % kGroup) | kZeros);
}

}  // namespace internal

template <std::integral T>
struct Text<T> {
  static size_t MaxSize(T) { return 20; }
  MR_INLINE static char* Put(char* to, T value) {
    const uint64_t negative = std::is_signed_v<T> && static_cast<int64_t>(value) < 0;
    *to = '-';
    return internal::PutDigits(to + negative,
                               (static_cast<uint64_t>(value) ^ -negative) + negative);
  }
};

// The shortest decimal that reads back as the same number, with no exponent.
template <std::floating_point T>
struct Text<T> {
  static size_t MaxSize(T) { return 330; }
  static char* Put(char* to, T value) {
    return std::to_chars(to, to + MaxSize(value), value, std::chars_format::fixed).ptr;
  }
};

template <Printable T>
struct Text<Desc<T>> {
  static size_t MaxSize(const Desc<T>& desc) { return Text<T>::MaxSize(desc.value); }
  static char* Put(char* to, const Desc<T>& desc) { return Text<T>::Put(to, desc.value); }
};

namespace internal {

template <Printable... Ts>
void RequirePrintable(std::tuple<Ts&...>);

}  // namespace internal

// The members, joined by tabs.
template <internal::Compound T>
  requires requires(const T& whole) { internal::RequirePrintable(internal::Tie(whole)); }
struct Text<T> {
  static size_t MaxSize(const T& whole) {
    size_t size = 0;
    internal::ForEachField(whole,
                           [&]<class F>(F& field, bool) { size += Text<F>::MaxSize(field) + 1; });
    return size;
  }
  static char* Put(char* to, const T& whole) {
    internal::ForEachField(
        whole, [&]<class F>(F& field, bool) { to = Store(Text<F>::Put(to, field), '\t'); });
    return to - 1;
  }
};

// The elements, joined by commas.
template <Printable T>
struct Text<std::vector<T>> {
  static size_t MaxSize(const std::vector<T>& list) {
    size_t size = 0;
    for (const T& element : list) size += Text<T>::MaxSize(element) + 1;
    return size;
  }
  static char* Put(char* to, const std::vector<T>& list) {
    for (const T& element : list) to = Store(Text<T>::Put(to, element), ',');
    return to - !list.empty();
  }
};

}  // namespace mr
