// Calendar days and moments in time.
#pragma once

#include <mr/decimal.h>

#include <compare>
#include <cstdint>
#include <optional>

namespace mr {

// A day of the Gregorian calendar, from year 1 to 9999.
class Date {
 public:
  // 1970-01-01.
  constexpr Date() = default;

  // Empty if there is no such day.
  static constexpr std::optional<Date> FromParts(int year, int month, int day) {
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 ||
        day > DaysBefore(year, month + 1) - DaysBefore(year, month)) [[unlikely]] {
      return {};
    }
    return FromDays(DaysBefore(year, month) + day - 1);
  }
  static constexpr Date FromDays(int32_t days) {
    Date date;
    date.days_ = days;
    return date;
  }

  // Days since 1970-01-01.
  constexpr int32_t days() const { return days_; }
  constexpr int year() const {
    int year =
        static_cast<int>(1971 + int64_t{days_} * 400 / kDaysIn400Years);  // At most two too many.
    while (DaysBefore(year, 1) > days_) --year;
    return year;
  }
  constexpr int month() const {
    const int year = this->year();
    const int month = (days_ - DaysBefore(year, 1)) / 31 + 1;  // At most one too few.
    return DaysBefore(year, month + 1) <= days_ ? month + 1 : month;
  }
  constexpr int day() const { return days_ - DaysBefore(year(), month()) + 1; }

  friend constexpr auto operator<=>(Date, Date) = default;

 private:
  static constexpr int64_t kDaysIn400Years = 146097;

  // Days from 1970-01-01 to the first of `month`, which may be 13.
  static constexpr int DaysBefore(int year, int month) {
    // In a year that starts in March the leap day comes last, and each five months have 153 days.
    const unsigned years = month <= 2 ? year - 1 : year;
    const unsigned months = month <= 2 ? month + 9 : month - 3;
    const unsigned leap_days = years / 4 - years / 100 + years / 400;
    constexpr int kEpoch = 719468;
    return static_cast<int>(years * 365 + leap_days + (months * 153 + 2) / 5) - kEpoch;
  }

  int32_t days_ = 0;
};

// A moment, to the microsecond.
class Time {
 public:
  static constexpr int64_t kSecond = 1'000'000;
  static constexpr int64_t kDay = kSecond * 24 * 60 * 60;

  // 1970-01-01T00:00:00Z.
  constexpr Time() = default;

  static constexpr Time FromMicros(int64_t micros) {
    Time time;
    time.micros_ = micros;
    return time;
  }

  // Microseconds since 1970-01-01T00:00:00Z.
  constexpr int64_t micros() const { return micros_; }
  // The day in UTC.
  constexpr Date date() const {
    return Date::FromDays(static_cast<int32_t>(micros_ / kDay - (micros_ % kDay < 0 ? 1 : 0)));
  }
  constexpr double SecondsSince(Time earlier) const {
    return static_cast<double>(micros_ - earlier.micros_) / kSecond;
  }

  friend constexpr auto operator<=>(Time, Time) = default;

 private:
  int64_t micros_ = 0;
};

template <>
struct Codec<Date> {
  static constexpr int kWidth = sizeof(int32_t);
  static char* Put(char* to, Date date, bool) { return Codec<int32_t>::Put(to, date.days(), true); }
  static Date Get(Decoder& from, bool) { return Date::FromDays(Codec<int32_t>::Get(from, true)); }
};

template <>
struct Codec<Time> {
  static constexpr int kWidth = sizeof(int64_t);
  static char* Put(char* to, Time time, bool) {
    return Codec<int64_t>::Put(to, time.micros(), true);
  }
  static Time Get(Decoder& from, bool) { return Time::FromMicros(Codec<int64_t>::Get(from, true)); }
};

// 1980-12-17.
template <>
struct Text<Date> {
  static size_t MaxSize(Date) { return 10; }
  static char* Put(char* to, Date date) {
    to = internal::PutPadded(to, date.year(), 4);
    to = internal::PutPadded(Store(to, '-'), date.month(), 2);
    return internal::PutPadded(Store(to, '-'), date.day(), 2);
  }
};

// 2024-03-01T09:30:00Z, with a fraction of a second only if there is one.
template <>
struct Text<Time> {
  static size_t MaxSize(Time) { return 27; }
  static char* Put(char* to, Time time) {
    const int64_t micros = time.micros() - time.date().days() * Time::kDay;
    const int64_t seconds = micros / Time::kSecond;
    to = Text<Date>::Put(to, time.date());
    to = internal::PutPadded(Store(to, 'T'), seconds / 3600, 2);
    to = internal::PutPadded(Store(to, ':'), seconds / 60 % 60, 2);
    to = internal::PutPadded(Store(to, ':'), seconds % 60, 2);
    if (micros % Time::kSecond != 0) {
      to = internal::PutPadded(Store(to, '.'), micros % Time::kSecond, 6);
      while (to[-1] == '0') --to;
    }
    return Store(to, 'Z');
  }
};

}  // namespace mr
