// Decimals, means, dates and times.
#include <gtest/gtest.h>
#include <mr/table.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <random>
#include <string>
#include <vector>

namespace millrace {
namespace {

using mr::Decimal;
using mr::ToString;
using mr::internal::DateOrder;
using mr::internal::Fault;

Decimal Number(const std::string& text) {
  Decimal number;
  EXPECT_EQ(mr::internal::ParseNumber(text, {'.'}, number), Fault::kNone) << text;
  return number;
}

template <class T>
std::string Encoded(const T& value) {
  std::string bytes(200, '\0');
  bytes.resize(mr::Codec<T>::Put(bytes.data(), value, false) - bytes.data());
  EXPECT_EQ(bytes.size(), mr::EncodedSize(value, false));
  mr::Scratch scratch;
  EXPECT_TRUE(mr::Decode<T>(bytes, scratch, false) == value);
  return bytes;
}

TEST(Decimal, CalculatesExactly) {
  EXPECT_EQ(ToString(Number("0.1") + Number("0.2")), "0.3");
  EXPECT_EQ(ToString(Number("19.99") * 3 - Number("60")), "-0.03");
  EXPECT_EQ(ToString(Number("1e-25") + Number("1e12")), "1000000000000.0000000000000000000000001");
  EXPECT_EQ(ToString(Number("1e40") + Number("1e39") + 0), "11" + std::string(39, '0'));
  EXPECT_EQ(ToString(Number("1e20") + Number("1e20")), "2" + std::string(20, '0'));
  EXPECT_EQ(ToString(Decimal(1999, 2)), "19.99");
  EXPECT_EQ(ToString(Number("-0.00")), "0");
  EXPECT_EQ(Number("12.0").ToInteger(), 12);
  EXPECT_EQ(Number("12.5").ToInteger(), std::nullopt);
}

TEST(Decimal, ThrowsRatherThanLoseADigit) {
  const Decimal longest = Number(std::string(38, '9'));
  EXPECT_THROW(longest + longest, mr::Error);
  EXPECT_THROW(longest * 7, mr::Error);
  EXPECT_THROW(Number("1e30") + Number("1e-30"), mr::Error);
  EXPECT_THROW(Number("1e300") * Number("1e300"), mr::Error);
}

TEST(DecimalProperty, PrintsRoundsAndSortsAsItsValue) {
  std::mt19937_64 random(5);
  const auto spell = [&] {
    std::string text = random() % 2 != 0 ? "-" : "";
    for (uint64_t count = 1 + random() % (random() % 2 != 0 ? 3 : 38); count > 0; --count) {
      text += static_cast<char>('0' + random() % 10);
    }
    const int range = random() % 2 != 0 ? 3 : 250;
    return text + "e" + std::to_string(static_cast<int>(random() % (2 * range)) - range);
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string texts[] = {spell(), spell()};
    SCOPED_TRACE(texts[0] + " and " + texts[1]);
    const Decimal a = Number(texts[0]);
    const Decimal b = Number(texts[1]);
    ASSERT_EQ(a.ToDouble(), std::stod(texts[0]));
    ASSERT_TRUE(Number(ToString(a)) == a);
    if (a.ToDouble() != b.ToDouble()) {
      ASSERT_EQ(a < b, a.ToDouble() < b.ToDouble());
    }
    ASSERT_EQ(Encoded(a) <=> Encoded(b), a <=> b);
    ASSERT_EQ(Encoded(mr::Desc(a)) <=> Encoded(mr::Desc(b)), b <=> a);
  }
}

TEST(MeanProperty, IsTheCorrectlyRoundedQuotientInAnyGrouping) {
  std::mt19937_64 random(6);
  for (int round = 0; round < 1000; ++round) {
    // Sums in millionths are exact as doubles, so one division rounds the mean correctly.
    std::vector<mr::Mean> parts;
    double millionths = 0;
    for (uint64_t count = 1 + random() % 30; count > 0; --count) {
      const int places = static_cast<int>(random() % 7);
      const int64_t units = static_cast<int64_t>(random() % 2000000) - 1000000;
      parts.emplace_back(Decimal(units, places));
      millionths += static_cast<double>(units * std::llround(std::pow(10, 6 - places)));
    }
    const double expected = millionths / (1e6 * static_cast<double>(parts.size()));
    while (parts.size() > 1) {
      const auto first = parts.begin() + static_cast<int>(random() % (parts.size() - 1));
      first[0] += first[1];
      parts.erase(first + 1);
    }
    ASSERT_EQ(parts[0].value(), expected);
  }
}

TEST(Mean, RoundsHalfwayCasesToEven) {
  constexpr int64_t kBig = int64_t{1} << 53;
  constexpr uint64_t kCount = (uint64_t{1} << 47) + 1;
  const Decimal halfway = Decimal(kBig + 1) * kCount;
  EXPECT_EQ(mr::Mean(halfway, kCount).value(), kBig);
  EXPECT_EQ(mr::Mean(halfway + Number("1e-6"), kCount).value(), kBig + 2);
  EXPECT_EQ(mr::Mean(Decimal(kBig + 3) * kCount, kCount).value(), kBig + 4);
  EXPECT_TRUE(std::isnan(mr::Mean().value()));
}

std::string DateIn(const std::string& text, DateOrder order = DateOrder::kUnknown) {
  mr::Date date;
  const Fault fault = mr::internal::ParseDate(text, order, date);
  return fault == Fault::kNone ? ToString(date) : fault == Fault::kNotDate ? "bad" : "ambiguous";
}

std::string TimeIn(const std::string& text) {
  mr::Time time;
  return mr::internal::ParseTime(text, DateOrder::kUnknown, time) == Fault::kNone ? ToString(time)
                                                                                  : "bad";
}

std::string Format(const char* pattern, time_t seconds) {
  tm parts;
  char text[80];
  return {text, strftime(text, sizeof text, pattern, gmtime_r(&seconds, &parts))};
}

TEST(DateProperty, AgreesWithTheStandardCalendar) {
  for (int days = -719162; days <= 2932896; days += days > -800 && days < 800 ? 1 : 97) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const mr::Date date = mr::Date::FromDays(days);
    ASSERT_EQ(date.year(), static_cast<int>(expected.year()));
    ASSERT_EQ(date.month(), static_cast<unsigned>(expected.month()));
    ASSERT_EQ(date.day(), static_cast<unsigned>(expected.day()));
    ASSERT_TRUE(mr::Date::FromParts(date.year(), date.month(), date.day()) == date);
    ASSERT_LT(Encoded(date), Encoded(mr::Date::FromDays(days + 1)));
  }
}

TEST(DateProperty, ReadsEverySpellingOfADay) {
  std::mt19937_64 random(7);
  constexpr time_t k1950 = -631152000;
  constexpr time_t k2050 = 2524608000;
  for (int round = 0; round < 500; ++round) {
    const time_t moment = k1950 + static_cast<time_t>(random() % (k2050 - k1950));
    const std::string day = Format("%F", moment);
    for (const char* pattern :
         {"%F", "%Y/%-m/%-d", "%Y.%m.%d", "%Y%m%d", "%Y年%-m月%-d日", "%d-%-m月-%y", "%d-%-m月 -%Y",
          "%d-%^b-%y", "%-d %b %Y", "%d %B %y", "%b %-d, %Y", "%F %T", "%FT%T+02:00",
          "%d-%b-%y %I.%M.%S %p", "%Y年%m月%d日 %H时%M分", "%F %H:%M CET"}) {
      ASSERT_EQ(DateIn(Format(pattern, moment)), day) << Format(pattern, moment);
    }
    for (const auto& [pattern, order] : {std::pair("%d/%m/%Y", DateOrder::kDayFirst),
                                         std::pair("%-m.%-d.%y", DateOrder::kMonthFirst),
                                         std::pair("%y-%m-%d", DateOrder::kYearFirst)}) {
      ASSERT_EQ(DateIn(Format(pattern, moment), order), day);
      if (order == DateOrder::kYearFirst) continue;
      const std::string unaided = DateIn(Format(pattern, moment));
      ASSERT_TRUE(unaided == day || unaided == "ambiguous") << Format(pattern, moment);
    }
    for (const char* pattern : {"%FT%TZ", "%F %T", "%d/%b/%Y:%T +0000", "%b %d, %Y, %I:%M:%S %p"}) {
      ASSERT_EQ(TimeIn(Format(pattern, moment)), Format("%FT%TZ", moment));
    }
  }
}

TEST(Date, RejectsWhatIsNoDay) {
  for (const char* text :
       {"1900-02-29", "2023-13-01", "2023-04-31", "2023-04", "2023", "29572", "1-Foo-80", "1-Jan-8",
        "1-Jan-198", "2023-04-01x", "2023-04-01 noon", "Dec 17 10:00:00", "80年12月17日",
        "13/13/2000", "0000-01-01", "Jan Feb 80"}) {
    EXPECT_EQ(DateIn(text), "bad") << text;
  }
  EXPECT_EQ(DateIn("2000-02-29"), "2000-02-29");
  EXPECT_EQ(DateIn("04/07/1998"), "ambiguous");
  EXPECT_EQ(DateIn("17.12.05"), "ambiguous");
}

TEST(Time, ReadsZonesFractionsAndUnixTimes) {
  EXPECT_EQ(TimeIn("1970-01-01T00:30:00.250+05:30"), "1969-12-31T19:00:00.25Z");
  EXPECT_EQ(TimeIn("2024-02-29 23:00 -0100"), "2024-03-01T00:00:00Z");
  EXPECT_EQ(TimeIn("2024/3/1 下午 1:05"), "2024-03-01T13:05:00Z");
  for (const char* text : {"1709287200.5", "1709287200500", "1709287200500000"}) {
    EXPECT_EQ(TimeIn(text), "2024-03-01T10:00:00.5Z");
  }
  for (const char* text :
       {"2024-03-01", "2024-03-01 25:00", "2024-03-01 10:00 CET", "20240301100000"}) {
    EXPECT_EQ(TimeIn(text), "bad") << text;
  }
}

}  // namespace
}  // namespace millrace
