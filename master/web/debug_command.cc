#include "master/web/debug_command.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>

#include "common/text.h"

namespace millrace {
namespace {

// JobFailure lists no more of a split than this.
constexpr int kListedPieces = 10;

std::string ShellWord(const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-+=:,./@").find(c) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  if (PrintableLine(word, word.size()) != word) return "$'" + absl::CEscape(word) + "'";
  return "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

// Nothing if `value` is empty.
std::string Flag(const std::string& name, const std::string& value) {
  return value.empty() ? "" : " --" + name + " " + ShellWord(value);
}

std::string Inputs(const pb::JobStatus& job) {
  const auto& inputs = job.spec().inputs();
  const auto& pieces = job.failure().pieces();
  const bool tagged = !inputs.empty() && !inputs[0].tag().empty();
  std::string flags;
  if (tagged || pieces.empty() || pieces.size() >= kListedPieces) {
    for (const auto& input : inputs) {
      flags += Flag("input", tagged ? input.tag() + "=" + input.path() : input.path());
    }
  } else {
    for (const pb::Piece& piece : pieces) flags += Flag("input", piece.path());
  }
  return flags;
}

std::string InputOptions(const pb::InputOptions& options) {
  const auto escaped = [](const std::string& text) {
    return absl::StrReplaceAll(
        text, {{"\t", "\\t"}, {"\n", "\\n"}, {"\r", "\\r"}, {absl::string_view("\0", 1), "\\0"}});
  };
  return (options.recursive() ? " --recursive" : "") + Flag("encoding", options.encoding()) +
         Flag("record-delimiter", escaped(options.record_delimiter())) +
         Flag("separator", escaped(options.separator())) +
         Flag("decimal-mark", options.decimal_mark()) +
         Flag("header", options.has_header() ? std::to_string(options.header()) : "") +
         (options.multiline() ? " --multiline" : "");
}

}  // namespace

std::string DebugCommand(const pb::JobStatus& job) {
  const pb::JobSpec& spec = job.spec();
  const pb::TaskSettings& settings = spec.settings();
  std::string command =
      "mr-submit " + ShellWord(spec.plugin_origin().empty() ? spec.job() : spec.plugin_origin()) +
      " --debug" + Inputs(job) + InputOptions(settings.input());
  const std::map<std::string, std::string> params(settings.params().begin(),
                                                  settings.params().end());
  for (const auto& [name, value] : params) command += Flag("param", absl::StrCat(name, "=", value));
  for (const auto& file : spec.side_files()) {
    command += Flag("file", file.name() + "=" + file.origin());
  }
  if (spec.has_reducers() && spec.reducers() != 1) {
    command += Flag("reducers", std::to_string(spec.reducers()));
  }
  if (settings.skip_bad_records() > 0) {
    command += Flag("skip-bad-records", std::to_string(settings.skip_bad_records()));
  }
  return command;
}

}  // namespace millrace
