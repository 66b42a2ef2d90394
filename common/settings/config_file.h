// A TOML file of settings.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/status.h"

namespace millrace {

struct ConfigEntry {
  std::vector<std::string> values;  // As they would be typed on the command line.
  std::string place;                // "FILE:LINE: KEY", for messages.
};

// By key, with underscores read as hyphens.
using ConfigFile = std::map<std::string, ConfigEntry>;

absl::StatusOr<ConfigFile> ReadConfigFile(const std::string& path);

}  // namespace millrace
