// The fast path: fields and numbers in their ordinary spellings, read in place.
//
// Whatever it reads, the general path would read the same way. It declines everything else, and
// every error. It relies on the readable bytes after a line (abi::Block::kSlack).
#pragma once

#include <mr/bytes.h>
#include <mr/decimal.h>
#include <mr/table/fields.h>
#include <mr/table/spelling.h>

#include <bit>
#include <cstdint>
#include <string_view>

namespace mr::internal {

// A file's form, as the fast path needs it.
struct QuickForm {
  QuickForm() = default;
  // `decimal_mark` is the one mark that the fast path will know.
  QuickForm(const Dialect& dialect, const Spelling& spelling, char decimal_mark)
      : separator(Bytes16{} + static_cast<signed char>(dialect.separator[0])),
        other_separator(dialect.blanks() ? Bytes16{} + '\t' : separator),
        mark(Bytes16{} + static_cast<signed char>(decimal_mark)),
        blanks(dialect.blanks()),
        quotes(dialect.quotes),
        mark_may_group(spelling.decimal_mark == 0 &&
                       (decimal_mark == ',' || spelling.points_may_group)),
        date_order(spelling.date_order) {}

  // The separator must be one byte that cannot be part of a number or a quote.
  static bool Suits(const Dialect& dialect, char decimal_mark) {
    const char c = dialect.separator[0];
    return dialect.separator.size() == 1 && !IsDigit(c) && c != '-' && c != decimal_mark &&
           c != '"';
  }

  bool IsSeparator(char c) const { return c == separator[0] || c == other_separator[0]; }
  bool IsPadding(char c) const { return (c == ' ' || c == '\t') && (blanks || c != separator[0]); }

  Bytes16 separator{};  // Each of these three is one byte, repeated.
  Bytes16 other_separator{};
  Bytes16 mark{};
  bool blanks = false;
  bool quotes = false;
  bool mark_may_group = false;
  DateOrder date_order = DateOrder::kUnknown;
};

// Walks along one line.
class QuickFields {
 public:
  QuickFields(std::string_view line, const QuickForm& form)
      : at_(line.data()), end_(at_ + line.size()), form_(form) {}

  // Whether another field follows, even an empty one.
  MR_INLINE bool HasNext() {
    if (!form_.blanks) return at_ <= end_;
    SkipPadding();
    return at_ < end_;
  }

  // False if there is no field, or it is not ordinary.
  MR_INLINE bool Next(std::string_view& field) {
    // Spaces, tabs and quotes are all at the low end of ASCII.
    if (at_ >= end_ || static_cast<uint8_t>(*at_) <= '"') [[unlikely]] {
      if (!HasNext()) return false;
      SkipPadding();
      if (at_ != end_ && *at_ == '"' && form_.quotes) return NextQuoted(field);
    }
    const char* const start = at_;
    const char* stop = Find(start, form_.separator, form_.other_separator);
    at_ = stop + 1;
    while (stop != start && static_cast<uint8_t>(stop[-1]) <= ' ' && form_.IsPadding(stop[-1]))
        [[unlikely]] {
      --stop;
    }
    field = {start, static_cast<size_t>(stop - start)};
    return true;
  }

  // All that is left, unsplit. Its size is huge if the last field has been read.
  size_t left() const { return end_ - at_; }
  const char* at() const { return at_; }
  void SkipAll() { at_ = end_ + 1; }

  // Whether only empty fields are left.
  MR_INLINE bool Finish() {
    while (at_ < end_ && (form_.IsSeparator(*at_) || form_.IsPadding(*at_))) [[unlikely]] {
      ++at_;
    }
    return at_ >= end_;
  }

 private:
  // The first of either byte, or else the line's end.
  MR_INLINE const char* Find(const char* from, Bytes16 one, Bytes16 other) const {
    while (true) {
      const auto bytes = Load<Bytes16>(from);
      const int found = std::countr_zero(BitMask((bytes == one) | (bytes == other)) | 1U << 16);
      from += found;
      if (found < 16 || from >= end_) [[likely]] {
        return from < end_ ? from : end_;
      }
    }
  }

  MR_INLINE void SkipPadding() {
    while (at_ < end_ && form_.IsPadding(*at_)) ++at_;
  }

  MR_INLINE bool NextQuoted(std::string_view& field) {
    const Bytes16 quotes = Bytes16{} + '"';
    const char* const quote = Find(at_ + 1, quotes, quotes);
    field = {at_ + 1, static_cast<size_t>(quote - at_ - 1)};
    at_ = quote + 2;
    return quote != end_ && (quote + 1 == end_ || form_.IsSeparator(quote[1]));
  }

  const char* at_;  // One past the end once the last field has been read.
  const char* const end_;
  const QuickForm& form_;
};

// Converts words of ASCII digits, and remembers whether any byte was not one.
class QuickDigits {
 public:
  bool sound() const { return damage_ == 0; }

  // The value of the first `size` bytes, for a size from 1 to 8.
  MR_INLINE uint64_t Word(uint64_t bytes, size_t size) {
    return Convert((bytes ^ kZeros) << (64 - 8 * size));
  }

  // The same for a size from 1 to 19.
  MR_INLINE uint64_t Read(const char* text, size_t size) {
    if (size <= 8) return Word(Load<uint64_t>(text), size);
    // The last eight, then up to eight before them, then any before those. No branch goes by size.
    const size_t top = size > 16 ? size - 16 : 0;
    const uint64_t high = Convert((Load<uint64_t>(text) ^ kZeros) << 32 << (32 - 8 * top));
    const uint64_t middle = Word(Load<uint64_t>(text + top), size - 8 - top);
    const uint64_t low = Word(Load<uint64_t>(text + size - 8), 8);
    return high * kPowersOfTen[16] + middle * kPowersOfTen[8] + low;
  }

 private:
  static constexpr uint64_t kZeros = 0x3030303030303030;

  MR_INLINE uint64_t Convert(uint64_t digits) {
    damage_ |= NonDigits(digits);
    return FromEightDigits(digits);
  }

  uint64_t damage_ = 0;
};

inline constexpr size_t kMaxQuickDigits = 19;

// Reads -DIGITS, perhaps ending in .0. Declines any `size` past that of a number, however large.
MR_INLINE bool ReadQuickly(const char* text, size_t size, const QuickForm& form, int64_t& value) {
  const uint64_t negative = *text == '-';
  text += negative;
  size -= negative;
  if (size - 1 >= kMaxQuickDigits) return false;
  if (size > 2 && text[size - 2] == form.mark[0]) [[unlikely]] {
    if (text[size - 1] != '0') return false;
    size -= 2;
  }
  QuickDigits digits;
  const uint64_t magnitude = digits.Read(text, size);
  value = static_cast<int64_t>((magnitude ^ -negative) + negative);
  return digits.sound() && magnitude <= INT64_MAX;
}

// Reads -DIGITS.DIGITS, likewise.
MR_INLINE bool ReadQuickly(const char* text, size_t size, const QuickForm& form, Decimal& value) {
  constexpr size_t kScale = Decimal::kUsualScale;
  const int64_t negative = *text == '-';
  text += negative;
  size -= negative;
  if (size - 1 >= 31) return false;
  const size_t whole = std::countr_zero(BitMask(Load<Bytes16>(text) == form.mark) | 1U << size);
  const size_t places = size - whole - (whole != size);
  if (whole == 0 || whole + 1 == size) return false;
  if (form.mark_may_group && places == 3 && whole <= 3 && *text != '0') return false;

  QuickDigits digits;
  const auto signed_power = [&](size_t zeros) {
    return (static_cast<int64_t>(kPowersOfTen[zeros]) ^ -negative) + negative;
  };
  if (size <= 8) [[likely]] {
    // Closes the gap that the mark leaves.
    const auto bytes = Load<uint64_t>(text);
    const uint64_t closed = bytes >> 8 ^ ((bytes ^ bytes >> 8) & FirstBytes<uint64_t>(whole));
    const auto all = static_cast<int64_t>(digits.Word(closed, whole + places));
    value = {Int128{all} * signed_power(kScale - places), kScale};
  } else {
    if (whole > kScale || places > kScale) return false;
    const auto before = static_cast<int64_t>(digits.Read(text, whole));
    const auto after =
        static_cast<int64_t>(places == 0 ? 0 : digits.Read(text + whole + 1, places));
    value = {Int128{before} * signed_power(kScale) + Int128{after} * signed_power(kScale - places),
             kScale};
  }
  return digits.sound();
}

}  // namespace mr::internal
