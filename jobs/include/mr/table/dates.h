// Dates and times as people write them: "17-DEC-80", "1980年12月17日", "1980-12-17T09:30:00+01:00".
#pragma once

#include <mr/date.h>
#include <mr/table/spelling.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mr::internal {

// The order that a pattern such as "DD/MM/YYYY" or "%m/%d/%y" gives.
MR_COLD inline DateOrder DateOrderOf(std::string_view pattern) {
  std::string order;
  for (const char c : pattern) {
    const char letter = LowerCase(c);
    if (order.size() < 3 && IsLetter(letter) && !order.ends_with(letter)) order += letter;
  }
  if (order == "dmy") return DateOrder::kDayFirst;
  if (order == "mdy") return DateOrder::kMonthFirst;
  return order == "ymd" ? DateOrder::kYearFirst : DateOrder::kUnknown;
}

// The pattern in `order` that is written like `date`: "03.12.81" gives "DD.MM.YY" or "MM.DD.YY".
MR_COLD inline std::string PatternLike(std::string_view date, DateOrder order) {
  const auto take_gap = [&] {
    TakeDigits(date);
    return TakeWhile(date, [](char c) { return !IsDigit(c); });
  };
  const bool day_first = order == DateOrder::kDayFirst;
  return Concat({day_first ? "DD" : "MM", take_gap(), day_first ? "MM" : "DD", take_gap(),
                 TakeDigits(date).size() == 4 ? "YYYY" : "YY"});
}

// One of a date's three parts.
struct DatePart {
  int value = 0;
  size_t digits = 0;
  bool is_month = false;  // It is a month's name, or a number before 月.
  bool is_year = false;   // It has four digits, or stands before 年.
};

// 1 to 12 for a month's English name or its first three or more letters, else 0.
inline int MonthNamed(std::string_view word) {
  static constexpr std::string_view kNames[] = {"january",   "february", "march",    "april",
                                                "may",       "june",     "july",     "august",
                                                "september", "october",  "november", "december"};
  if (word.size() < 3) return 0;
  // Every name is tried, since a branch on which one it is could not be predicted.
  const auto start = [](std::string_view name) {
    return (name[0] | name[1] << 8 | name[2] << 16) | 0x202020;
  };
  int month = 0;
  for (int i = 0; i < 12; ++i) month += start(word) == start(kNames[i]) ? i + 1 : 0;
  if (month == 0 || word.size() == 3) return month;
  return IsWord(word, kNames[month - 1].substr(0, word.size())) ? month : 0;
}

[[gnu::noinline]] inline bool TakeDatePart(std::string_view& text, DatePart& part) {
  const std::string_view digits = TakeDigits(text);
  if (digits.empty()) {
    part.value = MonthNamed(TakeWhile(text, IsLetter));
    part.is_month = true;
    return part.value != 0;
  }
  if (digits.size() > 4 || digits.size() == 3) return false;
  part = {static_cast<int>(FromDigits(digits)), digits.size(), false, digits.size() == 4};
  if (Take(text, "年")) {
    part.is_year = true;
  } else if (Take(text, "月")) {
    part.is_month = true;
  } else {
    Take(text, "日");
  }
  return true;
}

[[gnu::noinline]] inline std::optional<Date> DateOf(const DatePart& year, const DatePart& month,
                                                    const DatePart& day) {
  if (year.is_month || day.is_month || day.is_year || month.is_year || year.digits < 2)
      [[unlikely]] {
    return {};
  }
  // Two-digit years follow Oracle's rule.
  const int century = year.digits == 4 ? 0 : year.value >= 50 ? 1900 : 2000;
  return Date::FromParts(century + year.value, month.value, day.value);
}

inline Fault Arrange(const DatePart (&parts)[3], DateOrder order, Date& value) {
  const auto& [first, second, third] = parts;
  std::optional<Date> date;
  if (first.is_year || (order == DateOrder::kYearFirst && !first.is_month && !third.is_year)) {
    // Only --param date-format lets a year of two digits come first.
    if (first.digits == 4 || order == DateOrder::kYearFirst) date = DateOf(first, second, third);
  } else if (second.is_month || (order == DateOrder::kDayFirst && !first.is_month)) {
    date = DateOf(third, second, first);
  } else if (first.is_month || order == DateOrder::kMonthFirst) {
    date = DateOf(third, first, second);
  } else {
    const std::optional<Date> day_first = DateOf(third, second, first);
    const std::optional<Date> month_first = DateOf(third, first, second);
    if (day_first && month_first && day_first != month_first) return Fault::kAmbiguousDate;
    date = day_first ? day_first : month_first;
    // 17.12.05 might also start with its year.
    if (date && !third.is_year && DateOf(first, second, third)) return Fault::kAmbiguousDate;
  }
  value = date.value_or(Date());
  return date ? Fault::kNone : Fault::kNotDate;
}

// Takes a date, and whatever joins it to a time of day.
inline Fault TakeDate(std::string_view& text, DateOrder order, Date& value) {
  DatePart parts[3];
  if (std::string_view rest = text; TakeDigits(rest).size() == 8) {
    const int packed = static_cast<int>(FromDigits(text.substr(0, 8)));
    parts[0] = {packed / 10000, 4, false, true};
    parts[1] = {packed / 100 % 100, 2};
    parts[2] = {packed % 100, 2};
    text = rest;
  } else {
    for (DatePart& part : parts) {
      if (&part != parts) {
        TakeWhile(text, [](char c) { return c == ' ' || (c >= ',' && c <= '/'); });  // , - . /
      }
      if (!TakeDatePart(text, part)) return Fault::kNotDate;
    }
  }
  // Web servers' logs put a colon after the year.
  if (!Take(text, 'T') && !(parts[2].is_year && Take(text, ':'))) Take(text, ',');
  TakeSpaces(text);
  return Arrange(parts, order, value);
}

// Takes one or two digits that are less than `limit`.
inline bool TakeClockPart(std::string_view& text, int limit, int64_t& value) {
  const std::string_view digits = TakeDigits(text);
  if (digits.empty() || digits.size() > 2) return false;
  value = FromDigits(digits);
  return value < limit;
}

// Takes a fraction of a second, and gives it in microseconds.
inline int64_t TakeFraction(std::string_view& text) {
  if (!Take(text, '.') && !Take(text, ',')) return 0;
  const std::string_view digits = TakeDigits(text).substr(0, 6);
  return FromDigits(digits) * static_cast<int64_t>(kPowersOfTen[6 - digits.size()]);
}

// Takes a time of day such as "9:30" or "09:30:15.25 PM", and gives it in microseconds.
[[gnu::noinline]] inline bool TakeClock(std::string_view& text, int64_t& micros) {
  bool morning = Take(text, "上午");
  bool afternoon = Take(text, "下午");
  TakeSpaces(text);
  int64_t hour = 0, minute = 0, second = 0, fraction = 0;
  if (!TakeClockPart(text, 24, hour)) return false;
  if (!Take(text, ':') && !Take(text, '.') && !Take(text, "时")) return false;
  if (!TakeClockPart(text, 60, minute)) return false;
  if (Take(text, ':') || Take(text, '.') || (Take(text, "分") && !text.empty())) {
    if (!TakeClockPart(text, 61, second)) return false;
    fraction = TakeFraction(text);
    Take(text, "秒");
  }
  TakeSpaces(text);
  if (const std::string_view half = text.substr(0, 2); IsWord(half, "am") || IsWord(half, "pm")) {
    (IsWord(half, "am") ? morning : afternoon) = true;
    text.remove_prefix(2);
  }
  morning |= Take(text, "上午");
  afternoon |= Take(text, "下午");
  if (morning && hour == 12) hour = 0;
  if (afternoon && hour < 12) hour += 12;
  micros = ((hour * 60 + minute) * 60 + second) * Time::kSecond + fraction;
  return true;
}

// Reads "", "Z", "UTC", "+01:00" or "-0530", and gives the microseconds ahead of UTC.
inline bool ParseZone(std::string_view text, int64_t& micros) {
  TakeSpaces(text);
  if (!Take(text, 'Z') && !Take(text, "UTC")) Take(text, "GMT");
  if (text.empty()) return true;
  const bool behind = Take(text, '-');
  if (!behind && !Take(text, '+')) return false;
  std::string_view hours = TakeDigits(text);
  std::string_view minutes = Take(text, ':') ? TakeDigits(text) : std::string_view();
  if (hours.size() == 4 && minutes.empty()) {
    minutes = hours.substr(2);
    hours = hours.substr(0, 2);
  }
  if (!text.empty() || hours.empty() || hours.size() > 2 || minutes.size() > 2) return false;
  micros = (FromDigits(hours) * 60 + FromDigits(minutes)) * (behind ? -60 : 60) * Time::kSecond;
  return FromDigits(hours) < 24 && FromDigits(minutes) < 60;
}

// Reads a count since 1970: of seconds up to 10 digits, milliseconds at 13, microseconds at 16.
inline bool ParseUnixTime(std::string_view text, Time& value) {
  const std::string_view digits = TakeDigits(text);
  if (!digits.empty() && digits.size() <= 10) {
    value = Time::FromMicros(FromDigits(digits) * Time::kSecond + TakeFraction(text));
  } else if (digits.size() == 13 || digits.size() == 16) {
    value = Time::FromMicros(FromDigits(digits) * (digits.size() == 13 ? 1000 : 1));
  } else {
    return false;
  }
  return text.empty();
}

// A time of day after the date is ignored.
[[gnu::noinline]] inline Fault ParseDate(std::string_view text, DateOrder order, Date& value) {
  const Fault fault = TakeDate(text, order, value);
  int64_t ignored = 0;
  return text.empty() || TakeClock(text, ignored) ? fault : Fault::kNotDate;
}

// A time with no zone is in UTC. A date alone is not a time: between blanks, it is half of one.
[[gnu::noinline]] inline Fault ParseTime(std::string_view text, DateOrder order, Time& value) {
  if (ParseUnixTime(text, value)) return Fault::kNone;
  Date date;
  int64_t of_day = 0, ahead = 0;
  const Fault fault = TakeDate(text, order, date);
  if (fault == Fault::kNotDate || !TakeClock(text, of_day) || !ParseZone(text, ahead)) {
    return Fault::kNotTime;
  }
  value = Time::FromMicros(date.days() * Time::kDay + of_day - ahead);
  return fault;
}

}  // namespace mr::internal
