// What the readers of numbers and dates share: the user's choices, faults, and ways to scan.
#pragma once

#include <mr/text.h>

#include <string_view>

namespace mr::internal {

enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst, kYearFirst };

// What is known about how one file writes its values.
struct Spelling {
  char decimal_mark = 0;          // From --decimal-mark, or 0.
  bool points_may_group = false;  // The file looks like one where 1.250 could mean 1250.
  DateOrder date_order = DateOrder::kUnknown;
};

// Why a field is not a value of its column.
enum class Fault : uint8_t {
  kNone,
  kEmpty,
  kNotNumber,
  kNotInteger,
  kOutOfRange,
  kNotName,
  kNotDate,
  kNotTime,
  kAmbiguousNumber,
  kAmbiguousDate,
};

constexpr bool IsAmbiguity(Fault fault) {
  return fault == Fault::kAmbiguousNumber || fault == Fault::kAmbiguousDate;
}

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr char LowerCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool IsLetter(char c) { return LowerCase(c) >= 'a' && LowerCase(c) <= 'z'; }

// Whether `text` is `lower` in any letter case.
constexpr bool IsWord(std::string_view text, std::string_view lower) {
  if (text.size() != lower.size()) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (LowerCase(text[i]) != lower[i]) return false;
  }
  return true;
}

// The Take functions remove something from the front of `text`, if it is there.

inline bool Take(std::string_view& text, char prefix) {
  if (text.empty() || text[0] != prefix) return false;
  text.remove_prefix(1);
  return true;
}

// `prefix` is not empty.
inline bool Take(std::string_view& text, std::string_view prefix) {
  if (text.empty() || text[0] != prefix[0] || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <class Test>
constexpr std::string_view TakeWhile(std::string_view& text, Test test) {
  size_t size = 0;
  while (size < text.size() && test(text[size])) ++size;
  const std::string_view taken(text.begin(), size);
  text.remove_prefix(size);
  return taken;
}

constexpr std::string_view TakeDigits(std::string_view& text) {
  return TakeWhile(text, [](char c) { return IsDigit(c); });
}

constexpr void TakeSpaces(std::string_view& text) {
  TakeWhile(text, [](char c) { return c == ' '; });
}

// The value of at most 18 digits.
constexpr long long FromDigits(std::string_view digits) {
  long long value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

}  // namespace mr::internal
