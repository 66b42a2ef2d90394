#include "common/settings/config_file.h"

#include <toml++/toml.h>

#include <algorithm>

#include "common/file.h"

namespace millrace {
namespace {

absl::Status AddValues(const toml::node& node, ConfigEntry& entry) {
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array) RETURN_IF_ERROR(AddValues(element, entry));
  } else if (const auto* text = node.as_string()) {
    entry.values.push_back(text->get());
  } else if (const auto* number = node.as_integer()) {
    entry.values.push_back(std::to_string(number->get()));
  } else if (const auto* flag = node.as_boolean()) {
    entry.values.emplace_back(flag->get() ? "true" : "false");
  } else if (node.is_table()) {
    return Invalid("{}: settings stand at the top of the file, in no [section]", entry.place);
  } else {
    return Invalid("{}: write quoted text, a whole number, true or false", entry.place);
  }
  return absl::OkStatus();
}

absl::StatusOr<toml::table> ParseToml(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return Invalid("{}:{}: {}; a line reads like slots = 4 or memory = \"64M\"", path,
                   error.source().begin.line, error.description());
  }
}

}  // namespace

absl::StatusOr<ConfigFile> ReadConfigFile(const std::string& path) {
  ASSIGN_OR_RETURN(const toml::table table, ParseToml(path));
  ConfigFile file;
  for (const auto& [key, node] : table) {
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    ConfigEntry& entry = file[name];
    entry.place = fmt::format("{}:{}: {}", path, key.source().begin.line, key.str());
    RETURN_IF_ERROR(AddValues(node, entry));
  }
  return file;
}

}  // namespace millrace
