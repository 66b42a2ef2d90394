#include "jobs/streaming/settings.h"

#include <mr/task.h>

#include <algorithm>
#include <utility>

#include "jobs/streaming/concat.h"

namespace millrace::streaming {
namespace {

constexpr std::string_view kHadoopPackage = "org.apache.hadoop.";

void AppendEscaped(std::string& to, std::string_view text, bool is_name) {
  for (const char c : text) {
    if (c == '\\' || c == '\n' || (is_name && c == '=')) to += '\\';
    to += c == '\n' ? 'n' : c;
  }
}

bool LooksLikeJavaClass(std::string_view word) {
  const std::string_view first = word.substr(0, word.find('.'));
  const std::string_view last = word.substr(word.rfind('.') + 1);
  return (first == "org" || first == "com" || first == "net") &&
         std::ranges::count(word, '.') > 1 && word.find_first_of("/ ") == word.npos &&
         last >= "A" && last < "[";
}

// `built_in` are the classes that need no command.
std::vector<std::string> WordsOf(std::string_view flag, std::string_view command,
                                 std::initializer_list<std::string_view> built_in) {
  if (!LooksLikeJavaClass(command)) return SplitCommand(command);
  if (command.starts_with(kHadoopPackage) &&
      std::ranges::count(built_in, command.substr(command.rfind('.') + 1)) > 0) {
    return {};
  }
  mr::Fail(
      Concat(flag, " ", command, " is a Java class, and Millrace runs no Java; give a command"));
}

std::string Separator(const Properties& properties, const std::string& name) {
  std::string separator = properties.Text(name, "\t");
  if (separator.empty()) mr::Fail(name + " cannot be empty");
  return separator;
}

Cut OutputCut(const Properties& properties, const std::string& side) {
  const int64_t fields = properties.Count("stream.num." + side + ".output.key.fields", 1);
  return {Separator(properties, "stream." + side + ".output.field.separator"),
          std::max<int64_t>(fields, 1)};
}

KeyFields ReadKeyFields(const Properties& properties, const std::string& name,
                        const std::string& options) {
  std::optional<KeyFields> fields =
      KeyFields::Parse(options, Separator(properties, "mapreduce.map.output.key.field.separator"));
  if (fields) return *std::move(fields);
  mr::Fail(Concat(name, " cannot be '", options,
                  "'; it takes -n, -r, -nr and key specs such as -k1,1 or -k2.1,2.4nr"));
}

}  // namespace

std::string PrintAssignments(const Assignments& assignments) {
  std::string text;
  for (const auto& [name, value] : assignments) {
    if (!text.empty()) text += '\n';
    AppendEscaped(text, name, true);
    text += '=';
    AppendEscaped(text, value, false);
  }
  return text;
}

Assignments ParseAssignments(std::string_view text) {
  Assignments assignments;
  std::string name;
  std::string* part = &name;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') {
      part = &(name = "");
    } else if (text[i] == '=' && part == &name) {
      part = &(assignments[name] = "");
    } else if (text[i] == '\\' && i + 1 < text.size()) {
      ++i;
      *part += text[i] == 'n' ? '\n' : text[i];
    } else {
      *part += text[i];
    }
  }
  return assignments;
}

std::vector<std::string> SplitCommand(std::string_view command) {
  std::vector<std::string> words;
  while (!command.empty()) {
    const bool quoted = command[0] == '\'' || command[0] == '"';
    const size_t start = quoted || command[0] == ' ' ? 1 : 0;
    const size_t end = std::min(command.size(), quoted ? command.find(command[0], 1)
                                                       : command.find_first_of(" '\"", start));
    if (end > start) words.emplace_back(command.substr(start, end - start));
    command.remove_prefix(std::min(command.size(), end + (quoted ? 1 : 0)));
  }
  return words;
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

bool EqualInAnyCase(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string Properties::Text(const std::string& name, std::string_view fallback) const {
  return Has(name) ? values.at(name) : std::string(fallback);
}

int64_t Properties::Count(const std::string& name, int64_t fallback, int64_t most) const {
  if (!Has(name)) return fallback;
  const std::optional<int64_t> count = ParseNumber<int64_t>(Trim(values.at(name)));
  if (count && *count >= 0 && *count <= most) return *count;
  mr::Fail(Concat(name, " must be a whole number from 0 to ", most, ", not '", Text(name), "'"));
}

bool Properties::Flag(const std::string& name, bool fallback) const {
  const std::string text(Trim(Text(name)));
  if (text.empty()) return fallback;
  if (EqualInAnyCase(text, "true")) return true;
  if (EqualInAnyCase(text, "false")) return false;
  mr::Fail(Concat(name, " must be true or false, not '", text, "'"));
}

std::string_view Properties::Class(const std::string& name,
                                   std::initializer_list<std::string_view> known,
                                   std::string_view fallback) const {
  const std::string given(Trim(Text(name, fallback.empty() ? *known.begin() : fallback)));
  const std::string bare =
      given.substr(given.starts_with(kHadoopPackage) ? given.rfind('.') + 1 : 0);
  std::string choices;
  for (const std::string_view choice : known) {
    if (choice == bare) return choice;
    choices += Concat(choices.empty() ? "" : ", ", choice);
  }
  mr::Fail(Concat("Millrace does not have ", given, " (", name, "); it has ", choices));
}

Settings::Settings(std::string_view map_command, std::string_view combine_command,
                   std::string_view reduce_command, Properties given)
    : properties(std::move(given)),
      mapper(WordsOf("-mapper", map_command, {"IdentityMapper"})),
      combiner(
          WordsOf("-combiner", combine_command, {"IdentityReducer", "ValueAggregatorCombiner"})),
      reducer(WordsOf("-reducer", reduce_command, {"IdentityReducer", "ValueAggregatorReducer"})),
      aggregate(EqualInAnyCase(reduce_command, "aggregate") ||
                (reducer.empty() && reduce_command.ends_with(".ValueAggregatorReducer"))),
      reporter_prefix(properties.Text("stream.stderr.reporter.prefix", "reporter:")),
      exit_status_fails(properties.Flag("stream.non.zero.exit.is.failure", true)) {
  if (aggregate) combiner = reducer = {};
  if (const std::string name = "stream.jobconf.truncate.limit"; properties.Text(name) != "-1") {
    longest_variable = properties.Count(name, INT32_MAX);
  }
  ReadInputFormat();
  ReadSeparators();
  ReadOrder();
  ReadPartitioning();
  if (mapper.empty() && input_format != InputFormat::kKeyValue) {  // The keys are offsets.
    if (!order) order = KeyFields::Parse("-n", "\t");
    if (partitioning == Partitioning::kBytes) partitioning = Partitioning::kOffset;
  }
}

void Settings::ReadInputFormat() {
  const std::string_view format =
      properties.Class("mapred.input.format.class",
                       {"TextInputFormat", "KeyValueTextInputFormat", "NLineInputFormat"});
  if (format == "KeyValueTextInputFormat") input_format = InputFormat::kKeyValue;
  if (format == "NLineInputFormat") input_format = InputFormat::kNLine;
  input_cut.separator =
      Separator(properties, "mapreduce.input.keyvaluelinerecordreader.key.value.separator")[0];
  mapper_reads_keys =
      !properties.Flag("stream.map.input.ignoreKey", input_format == InputFormat::kText);
}

void Settings::ReadSeparators() {
  map_input_separator = properties.Text("stream.map.input.field.separator", "\t");
  reduce_input_separator = properties.Text("stream.reduce.input.field.separator", "\t");
  output_separator = properties.Text("mapreduce.output.textoutputformat.separator", "\t");
  map_output_cut = OutputCut(properties, "map");
  reduce_output_cut = OutputCut(properties, "reduce");
  // A combiner prints as a reducer does, but its keys must stay whole to keep their place.
  const bool alike = map_output_cut.separator == reduce_output_cut.separator;
  combine_output_cut = {reduce_output_cut.separator, alike ? map_output_cut.fields : 1};
}

void Settings::ReadOrder() {
  const std::string name = "mapreduce.partition.keycomparator.options";
  const std::string_view comparator = properties.Class(
      "mapreduce.job.output.key.comparator.class", {"Text$Comparator", "KeyFieldBasedComparator"});
  if (comparator == "KeyFieldBasedComparator") {
    order = ReadKeyFields(properties, name, properties.Text(name));
  }
}

void Settings::ReadPartitioning() {
  if (properties.Class("mapred.partitioner.class",
                       {"HashPartitioner", "KeyFieldBasedPartitioner"}) == "HashPartitioner") {
    return;
  }
  const std::string name = "mapreduce.partition.keypartitioner.options";
  std::string options = properties.Text(name);
  if (properties.Has("num.key.fields.for.partition")) {
    const int64_t fields = properties.Count("num.key.fields.for.partition", 0);
    options = fields == 0 ? "" : Concat("-k1,", fields);
  }
  partitioning = options.empty() ? Partitioning::kJavaString : Partitioning::kKeyFields;
  partition_fields = ReadKeyFields(properties, name, options);
}

}  // namespace millrace::streaming
