// Numbers as people write them: "80.5", "80,5", "1.234,5", "8.05E+01".
#pragma once

#include <mr/decimal.h>
#include <mr/table/spelling.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace mr::internal {

// Takes a sign, and returns whether it was a minus, ASCII or typographic.
MR_COLD inline bool TakeSign(std::string_view& text) {
  return !Take(text, '+') && (Take(text, '-') || Take(text, "\u2212"));
}

// Whether `text` has the shape of 1,250 or 12.500, whose mark may part thousands.
MR_COLD inline bool LooksGrouped(std::string_view text) {
  const std::string_view lead = TakeDigits(text);
  return !lead.empty() && lead.size() <= 3 && lead[0] != '0' &&
         (Take(text, ',') || Take(text, '.')) && TakeDigits(text).size() == 3 && text.empty();
}

// Where the decimal mark is in an unsigned number, or npos.
MR_COLD inline size_t FindDecimalMark(std::string_view text, const Spelling& spelling) {
  if (spelling.decimal_mark != 0) return text.find(spelling.decimal_mark);
  const size_t last = text.find_last_of(".,");
  // A mark that comes twice parts thousands.
  return last != text.npos && text.find(text[last]) == last ? last : text.npos;
}

// Appends the digits of a number's whole part, which may be grouped in threes.
MR_COLD inline bool AppendWholePart(std::string_view text, std::string& digits) {
  const std::string_view lead = TakeDigits(text);
  Append(digits, {lead});
  if (text.empty()) return true;
  if (lead.empty() || lead.size() > 3 || lead[0] == '0') return false;
  for (const char* mark : {",", ".", "'", "\u2019", "\u00a0", "\u202f"}) {
    if (!text.starts_with(mark)) continue;
    while (Take(text, mark)) {
      const std::string_view group = TakeDigits(text);
      if (group.size() != 3) return false;
      Append(digits, {group});
    }
    break;
  }
  return text.empty();
}

// Removes an ending such as "e-5" from `text`, and gives its value.
MR_COLD inline Fault TakeExponent(std::string_view& text, int64_t& exponent) {
  const size_t at = text.find_first_of("eE");
  if (at == text.npos) return Fault::kNone;
  std::string_view ending = text.substr(at + 1);
  text = text.substr(0, at);
  const bool negative = TakeSign(ending);
  const std::string_view digits = TakeDigits(ending);
  if (digits.empty() || digits.size() > 9 || !ending.empty()) return Fault::kNotNumber;
  exponent = negative ? -FromDigits(digits) : FromDigits(digits);
  return Fault::kNone;
}

MR_COLD inline Fault ParseNumber(std::string_view text, const Spelling& spelling, Decimal& value) {
  const bool negative = TakeSign(text);
  if (spelling.decimal_mark == 0 && LooksGrouped(text) &&
      (spelling.points_may_group || text[text.size() - 4] == ',')) {
    return Fault::kAmbiguousNumber;
  }
  int64_t exponent = 0;
  if (TakeExponent(text, exponent) != Fault::kNone) return Fault::kNotNumber;

  const size_t mark = FindDecimalMark(text, spelling);
  std::string digits;
  if (!AppendWholePart(text.substr(0, mark), digits)) return Fault::kNotNumber;
  if (mark != text.npos) {
    std::string_view rest = text.substr(mark + 1);
    const std::string_view fraction = TakeDigits(rest);
    // "80." is a number, but "80," is a number and a separator.
    if (!rest.empty() || (text[mark] == ',' && (fraction.empty() || mark == 0))) {
      return Fault::kNotNumber;
    }
    Append(digits, {fraction});
    exponent -= static_cast<int64_t>(fraction.size());
  }
  if (digits.empty()) return Fault::kNotNumber;

  const std::optional<Decimal> number = Decimal::FromDigits(negative, digits, -exponent);
  if (!number) return Fault::kOutOfRange;
  value = *number;
  return Fault::kNone;
}

MR_COLD inline Fault ParseNumber(std::string_view text, Spelling spelling, int64_t& value) {
  // In any file, 5.000 is an integer both ways.
  spelling.points_may_group |= text.ends_with(".000");
  Decimal number;
  const Fault fault = ParseNumber(text, spelling, number);
  if (fault != Fault::kNone) return fault == Fault::kNotNumber ? Fault::kNotInteger : fault;
  if (number < INT64_MIN || number > INT64_MAX) return Fault::kOutOfRange;
  const std::optional<int64_t> integer = number.ToInteger();
  value = integer.value_or(0);
  return integer ? Fault::kNone : Fault::kNotInteger;
}

MR_COLD inline bool IsNumber(std::string_view text) {
  Decimal ignored;
  return ParseNumber(text, Spelling(), ignored) != Fault::kNotNumber;
}

// Whether a person would take `text` for a number, even a damaged one: "12x", "-.5", "$40".
MR_COLD inline bool StartsLikeNumber(std::string_view text) {
  Take(text, '(');
  TakeSign(text);
  for (const char* currency : {"$", "€", "£", "¥", "￥"}) Take(text, currency);
  TakeSign(text);
  Take(text, '.');
  const bool full_width = text.substr(0, 3) >= "０" && text.substr(0, 3) <= "９";
  return full_width || !TakeDigits(text).empty();
}

// Whether `text` is what programs and spreadsheets write in place of a number.
MR_COLD inline bool MarksMissingValue(std::string_view text) {
  TakeSign(text);
  for (const char* word : {"n/a", "na", "n.a.", "nan", "null", "none", "nil", "inf", "infinity",
                           "\\n", "#n/a", "#name?"}) {
    if (IsWord(text, word)) return true;
  }
  return text.starts_with('#') && text.ends_with('!') && text.find(' ') == text.npos;
}

}  // namespace mr::internal
