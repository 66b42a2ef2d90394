// The fast path: fields in their ordinary spellings, read in place.
//
// Whatever it reads, the general path would read the same way. It declines everything else, and
// every error. It relies on the readable bytes round a line (see abi::Block).
#pragma once

#include <mr/bytes.h>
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
        short_tails(mark_may_group ? 0b1'1110'1101 : 0b1'1111'1101),
        date_order(spelling.date_order) {}

  // The separator must be one byte that cannot be part of a number or a quote.
  static bool Suits(const Dialect& dialect, char decimal_mark) {
    const char c = dialect.separator[0];
    return dialect.separator.size() == 1 && c != decimal_mark &&
           std::string_view("0123456789+-eE\"").find(c) == std::string_view::npos;
  }

  bool IsSeparator(char c) const { return c == separator[0] || c == other_separator[0]; }
  bool IsPadding(char c) const { return (c == ' ' || c == '\t') && (blanks || c != separator[0]); }

  Bytes16 separator{};  // Each of these three is one byte, repeated.
  Bytes16 other_separator{};
  Bytes16 mark{};
  bool blanks = false;
  bool quotes = false;
  bool mark_may_group = false;
  // A bit for each size, up to 8, that the mark and the digits after it may have with no more
  // checks.
  uint32_t short_tails = 0;
  DateOrder date_order = DateOrder::kUnknown;
};

// Bit i is set if text[i] is either byte.
MR_INLINE uint32_t MatchSixteen(const char* text, Bytes16 one, Bytes16 other) {
  const auto bytes = Load<Bytes16>(text);
  return BitMask((bytes == one) | (bytes == other));
}

// The first of either byte, or else `end`.
MR_INLINE const char* FindEither(const char* from, const char* end, Bytes16 one, Bytes16 other) {
  while (true) {
    const int found = std::countr_zero(MatchSixteen(from, one, other) | 1U << 16);
    from += found;
    if (found < 16 || from >= end) [[likely]] {
      return from < end ? from : end;
    }
  }
}

struct QuickField {
  const char* start;
  const char* stop;
  const char* next;  // Past its separator. Null if there is no field, or it is not ordinary.
};

// Finds the field at `at`, which may be empty, padded or quoted.
[[gnu::noinline]] inline QuickField FindAnyField(const char* at, const char* end,
                                                 const QuickForm& form) {
  while (at < end && form.IsPadding(*at)) ++at;
  if (at > end || (at == end && form.blanks)) return {};
  if (at != end && *at == '"' && form.quotes) {
    const Bytes16 quotes = Bytes16{} + '"';
    const char* const quote = FindEither(at + 1, end, quotes, quotes);
    const bool closed = quote != end && (quote + 1 == end || form.IsSeparator(quote[1]));
    return {at + 1, quote, closed ? quote + 2 : nullptr};
  }
  const char* stop = FindEither(at, end, form.separator, form.other_separator);
  const char* const next = stop + 1;
  while (stop != at && form.IsPadding(stop[-1])) --stop;
  return {at, stop, next};
}

// Walks along one line.
class QuickFields {
 public:
  // With several fields to find, `mark_ahead` saves each search from waiting on the one before.
  MR_INLINE QuickFields(std::string_view line, const QuickForm& form, bool mark_ahead)
      : start_(line.data()),
        at_(start_),
        end_(at_ + line.size()),
        form_(form),
        marked_(mark_ahead) {
    if (!mark_ahead) return;
    for (int i = 0; i < 64; i += 16) {
      stops_ |= uint64_t{MatchSixteen(start_ + i, form.separator, form.other_separator)} << i;
    }
    stops_ |= uint64_t{line.size() < 64} << line.size() % 64;
  }

  // Whether another field follows, even an empty one.
  MR_INLINE bool HasNext() { return form_.blanks ? !Finish() : at_ <= end_; }

  // False if there is no field, or it is not ordinary.
  MR_INLINE bool Next(std::string_view& field) {
    // Spaces, tabs and quotes are all at the low end of ASCII.
    if (at_ < end_ && static_cast<uint8_t>(*at_) > '"') [[likely]] {
      const char* const stop = FindStop();
      if (stop != nullptr && static_cast<uint8_t>(stop[-1]) > ' ') [[likely]] {
        field = {at_, static_cast<size_t>(stop - at_)};
        at_ = stop + 1;
        return true;
      }
    }
    const QuickField found = FindAnyField(at_, end_, form_);
    field = {found.start, static_cast<size_t>(found.stop - found.start)};
    at_ = found.next;
    return at_ != nullptr;
  }

  // All that is left, unsplit. Its size is huge if the last field has been read.
  size_t left() const { return end_ - at_; }
  const char* at() const { return at_; }
  void SkipAll() { at_ = end_ + 1; }

  // Skips empty fields, and returns whether that ends the line.
  MR_INLINE bool Finish() {
    while (at_ < end_ && (form_.IsSeparator(*at_) || form_.IsPadding(*at_))) [[unlikely]] {
      ++at_;
    }
    return at_ >= end_;
  }

 private:
  // The end of the field at at_. Null if that is past what was marked.
  MR_INLINE const char* FindStop() const {
    if (!marked_) return FindEither(at_, end_, form_.separator, form_.other_separator);
    const size_t offset = at_ - start_;
    if (offset >= 64 || stops_ >> offset == 0) return nullptr;
    return at_ + std::countr_zero(stops_ >> offset);
  }

  const char* const start_;
  const char* at_;  // One past the end once the last field has been read.
  const char* const end_;
  const QuickForm& form_;
  const bool marked_;
  uint64_t stops_ = 0;  // Which of the first 64 bytes end a field.
};

}  // namespace mr::internal
