// What a streaming job's parameters mean. All that is here calls mr::Fail on a wrong setting.
#pragma once

#include <charconv>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/streaming/key_fields.h"
#include "jobs/streaming/lines.h"

namespace millrace::streaming {

// A parameter holds one of these as lines of NAME=VALUE, with backslash escapes.
using Assignments = std::map<std::string, std::string>;
std::string PrintAssignments(const Assignments& assignments);
Assignments ParseAssignments(std::string_view text);

// As Hadoop does it: spaces part words and quotes group them, but there is no shell.
std::vector<std::string> SplitCommand(std::string_view command);

std::string_view Trim(std::string_view text);
bool EqualInAnyCase(std::string_view a, std::string_view b);

// As Java reads one: all of the text, which may have a plus sign.
template <class Number>
std::optional<Number> ParseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

// Hadoop's properties, by their present names.
struct Properties {
  bool Has(const std::string& name) const { return values.contains(*heeded.insert(name).first); }
  std::string Text(const std::string& name, std::string_view fallback = "") const;
  // From 0 to `most`.
  int64_t Count(const std::string& name, int64_t fallback, int64_t most = INT32_MAX) const;
  bool Flag(const std::string& name, bool fallback) const;
  // The last part of a class's name. It must be one of Hadoop's own, among `known`. If none is
  // named, it is `fallback`, or else the first of those.
  std::string_view Class(const std::string& name, std::initializer_list<std::string_view> known,
                         std::string_view fallback = "") const;

  Assignments values;
  mutable std::set<std::string> heeded;  // The names that have been asked for.
};

enum class InputFormat : uint8_t { kText, kKeyValue, kNLine };
enum class Partitioning : uint8_t { kBytes, kJavaString, kKeyFields, kOffset };

struct Settings {
  Settings(std::string_view map_command, std::string_view combine_command,
           std::string_view reduce_command, Properties given);

  Properties properties;

  // Each is a command's words, or empty if records pass through.
  std::vector<std::string> mapper;
  std::vector<std::string> combiner;
  std::vector<std::string> reducer;
  bool aggregate;

  InputFormat input_format = InputFormat::kText;
  Cut input_cut;  // Under kKeyValue. Otherwise an input record's key is its offset.
  bool mapper_reads_keys = false;
  std::string map_input_separator;
  Cut map_output_cut;
  Cut combine_output_cut;
  std::string reduce_input_separator;
  Cut reduce_output_cut;
  std::string output_separator;

  std::optional<KeyFields> order;  // Unset for the order of bytes.
  Partitioning partitioning = Partitioning::kBytes;
  std::optional<KeyFields> partition_fields;

  std::string reporter_prefix;
  bool exit_status_fails;
  size_t longest_variable = SIZE_MAX;

 private:
  void ReadInputFormat();
  void ReadSeparators();
  void ReadOrder();
  void ReadPartitioning();
};

}  // namespace millrace::streaming
