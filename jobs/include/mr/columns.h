// Fields of fixed-width lines.
#pragma once

#include <mr/bytes.h>
#include <mr/task.h>
#include <mr/text.h>

#include <charconv>
#include <string>
#include <string_view>

namespace mr {

// Whether the line is empty, or all spaces and tabs.
inline bool IsBlank(std::string_view line) {
  for (const char c : line) {
    if (c != ' ' && c != '\t') return false;
  }
  return true;
}

// A range of byte positions, counted from 1: "16-19", or "93" for one. "" is no columns at all.
class Columns {
 public:
  explicit Columns(std::string_view range) : range_(range) {
    if (range.empty()) return;
    const size_t dash = range.find('-');
    const size_t first = Position(range.substr(0, dash));
    const size_t last = dash == range.npos ? first : Position(range.substr(dash + 1));
    if (first == 0 || last < first) {
      Fail("\"" + range_ + "\" names no columns: write them as 16-19 or 93, counting from 1");
    }
    offset_ = first - 1;
    size_ = last - offset_;
  }

  bool empty() const { return size_ == 0; }

  // Both reject a line that is too short.
  MR_INLINE std::string_view Text(std::string_view line) const {
    if (line.size() < offset_ + size_) [[unlikely]] {
      Reject("the line ends before column " + ToString(offset_ + size_));
    }
    return {line.data() + offset_, size_};
  }

  // It may have a sign, leading zeros, and blanks on either side.
  MR_INLINE int64_t Integer(std::string_view line) const {
    const std::string_view text = Text(line);
    if (size_ - 1 >= 8) return AnyInteger(text);
    // The field goes to the top of a word of '0's, and all eight digits convert at once.
    const auto bytes = LoadPrefix<uint64_t>(text.data(), text.size());
    const uint64_t first = bytes & 0xFF;
    const bool is_signed = ((first - '+') & ~2ULL) == 0 && size_ > 1;  // '+' or '-'.
    const uint64_t digits = ((bytes ^ 0x3030303030303030) & ~(is_signed * 0xFFULL))
                            << (64 - 8 * size_);
    if (internal::NonDigits(digits) != 0) return AnyInteger(text);
    const auto value = static_cast<int64_t>(internal::FromEightDigits(digits));
    const int64_t negative = first == '-';
    return (value ^ -negative) + negative;
  }

 private:
  // 0 if it is not one.
  static size_t Position(std::string_view text) {
    uint32_t position = 0;
    return std::from_chars(text.begin(), text.end(), position).ptr == text.end() ? position : 0;
  }

  [[gnu::noinline]] int64_t AnyInteger(std::string_view text) const {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) Reject("columns " + range_ + " hold no integer");
    return value;
  }

  std::string range_;
  size_t offset_ = 0;
  size_t size_ = 0;
};

}  // namespace mr
