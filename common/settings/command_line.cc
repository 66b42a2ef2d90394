#include "common/settings/command_line.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <numeric>

#include "common/program.h"
#include "common/settings/config_file.h"

namespace millrace {
namespace {

using Shape = Target::Shape;

std::string VariableFor(const std::string& name) {
  return "MR_" + absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}}));
}

// `place` says where the values were written.
absl::Status Store(const Target& target, const std::vector<std::string>& values,
                   const std::string& place) {
  if (values.size() > 1 && target.shape == Shape::kSingle) {
    return Invalid("{} takes one value, but has {}: {}", place, values.size(),
                   absl::StrJoin(values, ", "));
  }
  for (const std::string& value : values) {
    const absl::Status stored = target.store(value);
    if (!stored.ok()) return Invalid("{}: {}", place, Message(stored));
  }
  return absl::OkStatus();
}

size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter != b[i - 1]);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// The options and commands that could have been meant, given those commands that were named.
std::vector<std::string> KnownWords(const CLI::App& app) {
  std::vector<std::string> words;
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) words.push_back(option->get_name());
  }
  for (const CLI::App* command : app.get_subcommands({})) {
    if (app.get_subcommands().empty()) words.push_back(command->get_name());
    if (command->parsed()) std::ranges::copy(KnownWords(*command), std::back_inserter(words));
  }
  return words;
}

// Those that `app` offers where a command is still to be named.
std::vector<std::string> NextCommands(const CLI::App& app) {
  if (!app.get_subcommands().empty()) return NextCommands(*app.get_subcommands().front());
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

absl::Status RefuseWord(const std::string& typed, const CLI::App& app) {
  const std::string word = typed.substr(0, typed.find('='));
  const auto distance = [&](const std::string& known) { return EditDistance(word, known); };
  const std::string nearest = std::ranges::min(KnownWords(app), {}, distance);
  if (distance(nearest) <= 2 && distance(nearest) < word.size() / 2) {
    return Invalid("'{}' is not known; did you mean {}?", word, nearest);
  }
  if (word.starts_with('-'))
    return Invalid("{} is not an option; see {} --help", word, app.get_name());
  if (const std::vector<std::string> commands = NextCommands(app); !commands.empty()) {
    return Invalid("'{}' is not a command; name one of {}", typed, absl::StrJoin(commands, ", "));
  }
  return Invalid("'{}' is not expected here; does it lack an option before it? See {} --help",
                 typed, app.get_name());
}

absl::Status RefuseMissingValue(const std::string& flag, const CLI::App& app) {
  return Invalid("{} needs a value; see {} --help", flag, app.get_name());
}

absl::StatusOr<ConfigFile> FindConfigFile(const std::string& program, std::string path) {
  if (path.empty()) path = EnvironmentVariable("MR_CONFIG");
  if (path.empty()) {
    path = fmt::format("/etc/millrace/{}.toml", program);
    if (access(path.c_str(), F_OK) != 0) return ConfigFile();
  }
  return ReadConfigFile(path);
}

}  // namespace

struct CommandLine::Entry {
  CLI::Option* option;
  Target target;
  bool layered;
};

CommandLine::CommandLine(std::shared_ptr<CLI::App> app) : app_(std::move(app)) {}

CommandLine::CommandLine(const std::string& program, const std::string& purpose,
                         const std::string& examples)
    : CommandLine(std::make_shared<CLI::App>(purpose, program)) {
  app_->footer("Examples:\n" + examples);
  app_->get_formatter()->column_width(30);
  app_->set_version_flag("--version", fmt::format("{} (Millrace) {}", program, Version()));
  Option("config", "FILE", &config_path_,
         fmt::format("A TOML file of settings (default /etc/millrace/{}.toml)", program));
}

CommandLine::~CommandLine() = default;

void CommandLine::Add(const std::string& flag, const std::string& value_name, Target target,
                      const std::string& help, bool layered) {
  std::string text = help;
  if (!target.shown_default.empty()) text += fmt::format(" (default {})", target.shown_default);
  CLI::Option* option =
      target.shape == Shape::kSwitch ? app_->add_flag(flag) : app_->add_option(flag)->take_all();
  option->description(text)->option_text(value_name.empty() ? " " : value_name);
  if (flag.starts_with("--")) option->group(section_);
  if (target.shape == Shape::kRepeated)
    option->expected(1, -1)->allow_extra_args(!flag.starts_with("--"));
  entries_.push_back({option, std::move(target), layered});
}

void CommandLine::Setting(const std::string& name, const std::string& value_name, Target target,
                          const std::string& help) {
  Add("--" + name, value_name, std::move(target), help, /*layered=*/true);
}

void CommandLine::Option(const std::string& name, const std::string& value_name, Target target,
                         const std::string& help) {
  Add("--" + name, value_name, std::move(target), help, /*layered=*/false);
}

void CommandLine::List(const std::string& name, const std::string& value_name,
                       std::vector<std::string>* values, const std::string& help) {
  Option(name, value_name, values, help);
  entries_.back().option->allow_extra_args();
}

void CommandLine::Argument(const std::string& name, Target target, const std::string& help,
                           bool required) {
  Add(name, "", std::move(target), help, /*layered=*/false);
  entries_.back().option->required(required);
}

CommandLine& CommandLine::Subcommand(const std::string& name, const std::string& purpose) {
  CLI::App* command = app_->add_subcommand(name, purpose)->fallthrough()->footer("");
  app_->require_subcommand(0, 1);
  return *subcommands_.emplace_back(new CommandLine(app_->get_subcommand_ptr(command)));
}

bool CommandLine::chosen() const { return app_->parsed(); }

bool CommandLine::Given(const std::string& name) const { return app_->count("--" + name) > 0; }

absl::Status CommandLine::StoreCommandLine() {
  for (const Entry& entry : entries_) {
    // CLI11 would take the --overwrite of `--output --overwrite` for a folder's name.
    for (const std::string& value : entry.option->results()) {
      if (value.starts_with("--") && app_->get_option_no_throw(value) != nullptr) {
        return RefuseMissingValue(entry.option->get_name(), *app_);
      }
    }
    RETURN_IF_ERROR(Store(entry.target, entry.option->results(), entry.option->get_name()));
  }
  if (rest_ != nullptr) *rest_ = app_->remaining();
  if (subcommands_.empty()) return absl::OkStatus();
  for (const auto& command : subcommands_) {
    if (command->chosen()) return command->StoreCommandLine();
  }
  return Invalid("name a command: {}", absl::StrJoin(NextCommands(*app_), ", "));
}

absl::Status CommandLine::StoreWeakerLayers() {
  ASSIGN_OR_RETURN(ConfigFile file, FindConfigFile(app_->get_name(), config_path_));
  std::vector<std::string> known;
  for (const auto& [option, target, layered] : entries_) {
    if (!layered) continue;
    const std::string& name = known.emplace_back(option->get_single_name());
    const auto in_file = file.extract(name);
    if (option->count() > 0) continue;
    if (const std::string text = EnvironmentVariable(VariableFor(name)); !text.empty()) {
      std::vector<std::string> values = {text};
      if (target.shape == Shape::kRepeated) values = absl::StrSplit(text, ',');
      RETURN_IF_ERROR(Store(target, values, VariableFor(name)));
    } else if (in_file) {
      RETURN_IF_ERROR(Store(target, in_file.mapped().values, in_file.mapped().place));
    }
  }
  if (file.empty()) return absl::OkStatus();
  return Invalid("{} is not a setting of {}; its settings are {}", file.begin()->second.place,
                 app_->get_name(), absl::StrJoin(known, ", "));
}

absl::StatusOr<std::string> CommandLine::Parse(std::vector<std::string> words) {
  app_->prefix_command(rest_ != nullptr);
  for (const auto& command : subcommands_) {
    if (command->rest_ != nullptr) command->app_->prefix_command()->fallthrough(false);
  }
  std::ranges::reverse(words);  // CLI11 takes them from the back.
  try {
    app_->parse(words);
  } catch (const CLI::CallForHelp&) {
    return app_->help();
  } catch (const CLI::CallForVersion& version) {
    return fmt::format("{}\n", version.what());
  } catch (const CLI::ExtrasError&) {
    return RefuseWord(app_->remaining(true).front(), *app_);
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string message = error.what();  // It starts with the option's name.
    return RefuseMissingValue(message.substr(0, message.find(':')), *app_);
  } catch (const CLI::ParseError& error) {
    return Invalid("{}; see {} --help", error.what(), app_->get_name());
  }
  RETURN_IF_ERROR(StoreCommandLine());
  RETURN_IF_ERROR(StoreWeakerLayers());
  return "";
}

void CommandLine::ParseOrExit(int argc, char** argv) {
  const absl::StatusOr<std::string> answer = Parse({argv + 1, argv + argc});
  if (!answer.ok()) {
    PrintError(answer.status());
    exit(kUsageExitStatus);
  }
  if (!answer->empty()) {
    std::cout << *answer;
    exit(0);
  }
}

}  // namespace millrace
