// Keys and values as bytes whose order is theirs, so that the engine sorts without knowing types.
//
// To use a type of your own, give it `auto Fields() { return std::tie(a, b); }`. For full control,
// specialise Codec:
//
//   static constexpr int kWidth;                        // In bytes, or mr::kVariable.
//   static size_t Size(const T&, bool last);            // Exact. Only if the width varies.
//   static char* Put(char* to, const T&, bool last);    // May scribble on 16 bytes past its end.
//   static T Get(Decoder& from, bool last);
//
// `last` says that nothing follows, so the encoding need not mark its own end.
#pragma once

#include <mr/abi.h>
#include <mr/bytes.h>

#include <array>
#include <compare>
#include <concepts>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace mr {

using abi::kVariable;

// The value of a job that has none.
struct None {
  auto operator<=>(const None&) const = default;
};

// Sorts from the highest down.
template <class T>
struct Desc {
  T value{};

  Desc() = default;
  Desc(T from) : value(std::move(from)) {}
  bool operator==(const Desc&) const = default;
};

// Room for decoded text that is not a plain view of its encoding.
class Scratch {
 public:
  // Lasts until Clear.
  char* Take(size_t size) {
    if (used_ == buffers_.size() || buffers_[used_].size() < size) Grow(size);
    return buffers_[used_++].data();
  }
  void Clear() { used_ = 0; }

 private:
  MR_COLD void Grow(size_t size) {
    if (used_ == buffers_.size()) buffers_.emplace_back();
    buffers_[used_] = std::vector<char>(size + size / 2);
  }

  std::vector<std::vector<char>> buffers_;
  size_t used_ = 0;
};

struct Decoder {
  const char* at;
  const char* end;
  Scratch& scratch;

  const char* Take(size_t size) { return std::exchange(at, at + size); }
};

template <class T>
struct Codec;

template <class T>
concept Encodable = requires { Codec<T>::kWidth; };

template <class T>
MR_INLINE size_t EncodedSize(const T& value, bool last) {
  if constexpr (Codec<T>::kWidth == kVariable) {
    return Codec<T>::Size(value, last);
  } else {
    return Codec<T>::kWidth;
  }
}

// Text in the result lasts as long as `bytes`, and until `scratch` is next used.
template <class T>
MR_INLINE T Decode(std::string_view bytes, Scratch& scratch, bool last = true) {
  if constexpr (Codec<T>::kWidth == kVariable) scratch.Clear();
  Decoder from{bytes.data(), bytes.data() + bytes.size(), scratch};
  return Codec<T>::Get(from, last);
}

template <>
struct Codec<None> {
  static constexpr int kWidth = 0;
  static char* Put(char* to, None, bool) { return to; }
  static None Get(Decoder&, bool) { return {}; }
};

template <>
struct Codec<bool> {
  static constexpr int kWidth = 1;
  static char* Put(char* to, bool value, bool) { return Store<char>(to, value); }
  static bool Get(Decoder& from, bool) { return *from.Take(1) != 0; }
};

// Big-endian, counted up from the type's least value.
template <std::integral T>
struct Codec<T> {
  using Bits = std::make_unsigned_t<T>;
  static constexpr Bits kLeast = static_cast<Bits>(std::numeric_limits<T>::min());
  static constexpr int kWidth = sizeof(T);

  static char* Put(char* to, T value, bool) {
    return Store(to, SwapBytes<Bits>(static_cast<Bits>(value) ^ kLeast));
  }
  static T Get(Decoder& from, bool) {
    return static_cast<T>(SwapBytes(Load<Bits>(from.Take(kWidth))) ^ kLeast);
  }
};

// Negative zero becomes zero, and all NaNs one value above infinity, so equal keys have equal
// bytes.
template <std::floating_point T>
struct Codec<T> {
  using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  static constexpr int kWidth = sizeof(T);

  static Bits Flip(Bits bits) { return bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits; }
  static char* Put(char* to, T value, bool last) {
    const T plain = __builtin_isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
    return Codec<Bits>::Put(to, Flip(std::bit_cast<Bits>(plain)), last);
  }
  static T Get(Decoder& from, bool last) {
    return std::bit_cast<T>(Flip(Codec<Bits>::Get(from, last)));
  }
};

// The bytes themselves, when last. Otherwise a zero byte is written 00 FF, and 00 00 ends the text.
template <>
struct Codec<std::string_view> {
  static constexpr int kWidth = kVariable;

  static size_t Size(std::string_view text, bool last) {
    if (last) return text.size();
    size_t size = text.size() + 2;
    for (const char c : text) size += c == 0;
    return size;
  }
  static char* Put(char* to, std::string_view text, bool last) {
    if (last) return CopyLoosely(to, text.data(), text.size());
    for (size_t zero; (zero = text.find('\0')) != text.npos; text.remove_prefix(zero + 1)) {
      to = Store<uint8_t>(CopyLoosely(to, &text.front(), zero + 1), 0xFF);
    }
    return Store<uint16_t>(CopyLoosely(to, text.data(), text.size()), 0);
  }
  static std::string_view Get(Decoder& from, bool last) {
    const std::string_view rest(from.at, from.end - from.at);
    if (last) return {from.Take(rest.size()), rest.size()};
    const size_t zero = rest.find('\0');
    if (rest[zero + 1] == 0) return {from.Take(zero + 2), zero};
    return GetEscaped(from, rest);
  }
  MR_COLD static std::string_view GetEscaped(Decoder& from, std::string_view rest) {
    char* const text = from.scratch.Take(rest.find(std::string_view("\0\0", 2)));
    size_t size = 0;
    while (true) {
      const char c = *from.Take(1);
      if (c == 0 && *from.Take(1) == 0) return {text, size};
      text[size++] = c;
    }
  }
};

template <>
struct Codec<std::string> : Codec<std::string_view> {
  static std::string Get(Decoder& from, bool last) {
    return std::string(Codec<std::string_view>::Get(from, last));
  }
};

// A fixed number of raw bytes.
template <size_t kSize>
struct Codec<std::array<char, kSize>> {
  using Array = std::array<char, kSize>;
  static constexpr int kWidth = kSize;
  static char* Put(char* to, const Array& bytes, bool) { return Store(to, bytes); }
  static Array Get(Decoder& from, bool) { return Load<Array>(from.Take(kSize)); }
};

// Every bit inverted.
template <class T>
struct Codec<Desc<T>> {
  static constexpr int kWidth = Codec<T>::kWidth;

  static void Invert(char* to, const char* from, size_t size) {
    for (size_t i = 0; i < size; ++i) to[i] = static_cast<char>(~from[i]);
  }
  static size_t Size(const Desc<T>& desc, bool) { return EncodedSize(desc.value, false); }
  static char* Put(char* to, const Desc<T>& desc, bool) {
    char* const end = Codec<T>::Put(to, desc.value, false);
    Invert(to, to, end - to);
    return end;
  }
  static Desc<T> Get(Decoder& from, bool) {
    char fixed[kWidth > 0 ? kWidth : 1];
    const size_t size = kWidth == kVariable ? from.end - from.at : kWidth;
    char* const plain = kWidth == kVariable ? from.scratch.Take(size) : fixed;
    Invert(plain, from.at, size);
    Decoder inner{plain, plain + size, from.scratch};
    T value = Codec<T>::Get(inner, false);
    from.at += inner.at - plain;
    return value;
  }
};

namespace internal {

// References to the members of a tuple, a pair or a struct with Fields().
template <class T>
  requires requires(T& whole) { whole.Fields(); }
auto Tie(const T& whole) {
  return const_cast<T&>(whole).Fields();
}
template <class... Ts>
auto Tie(const std::tuple<Ts...>& whole) {
  return std::apply([](Ts&... fields) { return std::tie(fields...); },
                    const_cast<std::tuple<Ts...>&>(whole));
}
template <class A, class B>
auto Tie(const std::pair<A, B>& whole) {
  return std::tie(const_cast<A&>(whole.first), const_cast<B&>(whole.second));
}

template <class T>
concept Compound = requires(const T& whole) { internal::Tie(whole); };

// Calls visit(field, is_the_last) on each member in turn.
template <Compound T>
MR_INLINE void ForEachField(const T& whole, auto visit) {
  std::apply(
      [&](auto&... fields) {
        size_t left = sizeof...(fields);
        (visit(fields, --left == 0), ...);
      },
      internal::Tie(whole));
}

template <class... Ts>
constexpr int WidthOf(std::tuple<Ts&...>*) {
  return ((Codec<Ts>::kWidth == kVariable) || ...) ? kVariable : (Codec<Ts>::kWidth + ...);
}

}  // namespace internal

// Member after member, so the first is the most significant.
template <internal::Compound T>
struct Codec<T> {
  static constexpr int kWidth =
      internal::WidthOf(static_cast<decltype(internal::Tie(std::declval<T>()))*>(nullptr));

  static size_t Size(const T& whole, bool last) {
    size_t size = 0;
    internal::ForEachField(whole,
                           [&](auto& field, bool end) { size += EncodedSize(field, last && end); });
    return size;
  }
  static char* Put(char* to, const T& whole, bool last) {
    internal::ForEachField(
        whole, [&]<class F>(F& field, bool end) { to = Codec<F>::Put(to, field, last && end); });
    return to;
  }
  static T Get(Decoder& from, bool last) {
    T whole{};
    internal::ForEachField(
        whole, [&]<class F>(F& field, bool end) { field = Codec<F>::Get(from, last && end); });
    return whole;
  }
};

// A 1 before each element, and a 0 at the end.
template <class T>
struct Codec<std::vector<T>> {
  static constexpr int kWidth = kVariable;

  static size_t Size(const std::vector<T>& list, bool) {
    size_t size = 1;
    for (const T& element : list) size += 1 + EncodedSize(element, false);
    return size;
  }
  static char* Put(char* to, const std::vector<T>& list, bool) {
    for (const T& element : list) to = Codec<T>::Put(Store<char>(to, 1), element, false);
    return Store<char>(to, 0);
  }
  static std::vector<T> Get(Decoder& from, bool) {
    std::vector<T> list;
    while (*from.Take(1) != 0) list.push_back(Codec<T>::Get(from, false));
    return list;
  }
};

}  // namespace mr
