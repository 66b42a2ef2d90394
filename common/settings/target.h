// The variable that an option fills, and how its text is read.
#pragma once

#include <absl/time/time.h>

#include <climits>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/address.h"
#include "common/status.h"

namespace millrace {

// Such as 4096, 64M, 1.5G or 2GiB, in powers of 1024.
absl::StatusOr<uint64_t> ParseSize(std::string_view text);
// Such as 500ms, 90s, 10m or 1h30m.
absl::StatusOr<absl::Duration> ParseDuration(std::string_view text);

// A pointer converts to one by itself. What the variable holds beforehand is the default.
struct Target {
  enum class Shape : uint8_t {
    kSwitch,  // Takes no value on the command line.
    kSingle,
    kRepeated,
  };
  using Store = std::function<absl::Status(const std::string& text)>;

  Target(Store store, Shape shape = Shape::kSingle, std::string shown_default = "");

  Target(bool* value);
  Target(std::optional<bool>* value);  // Written "on" or "off".
  Target(std::string* value);
  Target(std::vector<std::string>* values);
  Target(absl::Duration* value);
  Target(Address* value);

  // A default below `least` means that the program works it out, and is not shown.
  static Target Number(int* value, int least, int most = INT_MAX);
  static Target Size(uint64_t* value, uint64_t least = 1);

  Store store;
  Shape shape;
  std::string shown_default;  // For --help.
};

}  // namespace millrace
