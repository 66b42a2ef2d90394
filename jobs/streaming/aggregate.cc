#include "jobs/streaming/aggregate.h"

#include <mr/task.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "jobs/streaming/concat.h"
#include "jobs/streaming/settings.h"

namespace millrace::streaming {
namespace {

// In the order of Aggregate::Type.
constexpr std::string_view kTypes[] = {
    "LongValueSum:",   "LongValueMax:",   "LongValueMin:",   "DoubleValueSum:",
    "StringValueMax:", "StringValueMin:", "UniqValueCount:", "ValueHistogram:"};

std::string Quoted(std::string_view text) { return Concat("'", text.substr(0, 100), "'"); }

size_t TypeOf(std::string_view key) {
  const auto* const found = std::ranges::find_if(kTypes, [&](std::string_view type) {
    return EqualInAnyCase(key.substr(0, type.size()), type);
  });
  if (found != std::end(kTypes)) return found - kTypes;
  std::string types;
  for (const std::string_view type : kTypes) types += Concat(" ", type);
  mr::Fail(Concat("the mapper printed the key ", Quoted(key),
                  ", but under -reducer aggregate a key starts with one of", types));
}

}  // namespace

Aggregate::Aggregate(std::string_view key) : key_(key), type_(static_cast<Type>(TypeOf(key))) {}

void Aggregate::Add(std::string_view value) {
  const bool first = std::exchange(empty_, false);
  switch (type_) {
    case kLongValueSum:
      return AddTo(integer_, Read<int64_t>(value));
    case kLongValueMax:
      integer_ = std::max(first ? INT64_MIN : integer_, Read<int64_t>(value));
      return;
    case kLongValueMin:
      integer_ = std::min(first ? INT64_MAX : integer_, Read<int64_t>(value));
      return;
    case kDoubleValueSum:
      real_ += Read<double>(value);
      return;
    case kStringValueMax:
    case kStringValueMin:
      if (first || (type_ == kStringValueMax ? value > text_ : value < text_)) text_ = value;
      return;
    case kUniqValueCount:
      CountOf(value) = 1;
      return;
    case kValueHistogram:
      const size_t tab = value.rfind('\t');
      return AddTo(CountOf(value.substr(0, tab)),
                   tab == value.npos ? 1 : Read<int64_t>(value.substr(tab + 1)));
  }
}

template <class Number>
Number Aggregate::Read(std::string_view value) const {
  if (const auto number = ParseNumber<Number>(Trim(value))) return *number;
  mr::Fail(Concat("the mapper printed the value ", Quoted(value), " for the key ", Quoted(key_),
                  ", which takes ", std::integral<Number> ? "a 64-bit integer" : "a number"));
}

void Aggregate::AddTo(int64_t& total, int64_t amount) const {
  if (!__builtin_add_overflow(total, amount, &total)) return;
  mr::Fail(
      Concat("the sum for the key ", Quoted(key_), " does not fit 64 bits; use DoubleValueSum"));
}

int64_t& Aggregate::CountOf(std::string_view item) {
  const auto known = counts_.find(item);
  return known != counts_.end() ? known->second : counts_[std::string(item)];
}

void Aggregate::ForEachPartial(const std::function<void(std::string_view)>& take) const {
  if (counts_.empty()) return take(Result());
  for (const auto& [item, count] : counts_) {
    take(type_ == kUniqValueCount ? item : Concat(item, "\t", count));
  }
}

std::string Aggregate::Result() const {
  switch (type_) {
    case kDoubleValueSum:
      return FormatAsJava(real_);
    case kStringValueMax:
    case kStringValueMin:
      return text_;
    case kUniqValueCount:
      return std::to_string(counts_.size());
    case kValueHistogram:
      return Histogram();
    default:
      return std::to_string(integer_);
  }
}

// How many items there are; and their counts' least, upper median, greatest, mean and deviation.
std::string Aggregate::Histogram() const {
  std::vector<int64_t> counts;
  int64_t total = 0;
  for (const auto& [item, count] : counts_) AddTo(total, counts.emplace_back(count));
  std::ranges::sort(counts);
  const double mean = static_cast<double>(total) / counts.size();
  double squares = 0;
  for (const int64_t count : counts) squares += (count - mean) * (count - mean);
  return Concat(counts.size(), "\t", counts.front(), "\t", counts[counts.size() / 2], "\t",
                counts.back(), "\t", FormatAsJava(mean), "\t",
                FormatAsJava(std::sqrt(squares / counts.size())));
}

std::string FormatAsJava(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  char buffer[32];
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(buffer, std::to_chars(buffer, std::end(buffer), value, format).ptr);
  const auto [digits, exponent] = Cut{"e"}.Apply(text);
  std::string printed(digits);
  if (digits.find('.') == digits.npos) printed += ".0";
  return plain ? printed : Concat(printed, "E", *ParseNumber<int>(exponent));
}

}  // namespace millrace::streaming
