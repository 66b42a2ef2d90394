#include "common/settings/target.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <charconv>
#include <cmath>

namespace millrace {
namespace {

constexpr std::string_view kSizeUnits = "KMGT";

// As ParseSize would read it back.
std::string SpellSize(uint64_t size) {
  std::string unit;
  for (const char larger : kSizeUnits) {
    if (size == 0 || size % 1024 != 0) break;
    size /= 1024;
    unit = larger;
  }
  return fmt::format("{}{}", size, unit);
}

absl::StatusOr<bool> ParseSwitch(const std::string& text) {
  bool value = text == "on";
  if (value || text == "off" || absl::SimpleAtob(text, &value)) return value;
  return Invalid("'{}' is neither on nor off; write on, off, true or false", text);
}

Target::Store StoreWith(auto* value, auto parse) {
  return [=](const std::string& text) -> absl::Status {
    ASSIGN_OR_RETURN(*value, parse(text));
    return absl::OkStatus();
  };
}

}  // namespace

absl::StatusOr<uint64_t> ParseSize(std::string_view text) {
  double size = -1;
  const char* rest = std::from_chars(text.begin(), text.end(), size, std::chars_format::fixed).ptr;
  std::string unit =
      absl::AsciiStrToUpper(absl::StripAsciiWhitespace(std::string(rest, text.end())));
  if (const size_t power = kSizeUnits.find(unit[0]); power != std::string_view::npos) {
    size = std::ldexp(size, 10 * (power + 1));
    unit.erase(0, unit.ends_with("IB") ? 2 : 1);
  }
  if (!(size >= 0 && size < 0x1p62) || !(unit.empty() || unit == "B")) {
    return Invalid("'{}' is not a size; write it like 4096, 64M or 2G", text);
  }
  return static_cast<uint64_t>(size);
}

absl::StatusOr<absl::Duration> ParseDuration(std::string_view text) {
  absl::Duration duration;
  if (!absl::ParseDuration(std::string(text), &duration) || duration < absl::ZeroDuration()) {
    return Invalid("'{}' is not a duration; write it with a unit, like 90s, 10m or 2h", text);
  }
  return duration;
}

Target::Target(Store store, Shape shape, std::string shown_default)
    : store(std::move(store)), shape(shape), shown_default(std::move(shown_default)) {}

Target::Target(bool* value) : Target(StoreWith(value, ParseSwitch), Shape::kSwitch) {}

Target::Target(std::optional<bool>* value) : Target(StoreWith(value, ParseSwitch)) {}

Target::Target(std::string* value)
    : Target(
          [value](const std::string& text) {
            *value = text;
            return text.empty() ? Invalid("the value is empty") : absl::OkStatus();
          },
          Shape::kSingle, *value) {}

Target::Target(std::vector<std::string>* values)
    : Target(
          [values](const std::string& text) { return Target(&values->emplace_back()).store(text); },
          Shape::kRepeated) {}

Target::Target(absl::Duration* value)
    : Target(StoreWith(value, ParseDuration), Shape::kSingle,
             *value == absl::ZeroDuration() ? "" : absl::FormatDuration(*value)) {}

Target::Target(Address* value)
    : Target(StoreWith(value, [value](auto& text) { return Address::Parse(text, *value); }),
             Shape::kSingle, value->host.empty() ? "" : value->ToString()) {}

Target Target::Number(int* value, int least, int most) {
  const auto parse = [=](const std::string& text) -> absl::StatusOr<int> {
    int number = 0;
    if (absl::SimpleAtoi(text, &number) && number >= least && number <= most) return number;
    return Invalid("'{}' is not a whole number from {} to {}", text, least, most);
  };
  return {StoreWith(value, parse), Shape::kSingle, *value < least ? "" : std::to_string(*value)};
}

Target Target::Size(uint64_t* value, uint64_t least) {
  const auto parse = [=](const std::string& text) -> absl::StatusOr<uint64_t> {
    ASSIGN_OR_RETURN(const uint64_t size, ParseSize(text));
    if (size < least) return Invalid("{} is too small; the least is {}", text, SpellSize(least));
    return size;
  };
  return {StoreWith(value, parse), Shape::kSingle, *value < least ? "" : SpellSize(*value)};
}

}  // namespace millrace
