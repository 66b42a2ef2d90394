// A program's options, and the layers that they come from.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/settings/target.h"
#include "common/status.h"

namespace CLI {
class App;
}

namespace millrace {

// The exit status of a program that refuses its command line.
inline constexpr int kUsageExitStatus = 2;

// Declare the options, then parse once. --help, --version and --config come by themselves.
//
//   CommandLine line("mr-worker", "Runs tasks.", "  mr-worker --slots 4\n");
//   line.Setting("slots", "N", Target::Number(&slots, 1), "Tasks to run at once");
//   line.ParseOrExit(argc, argv);
class CommandLine {
 public:
  CommandLine(const std::string& program, const std::string& purpose, const std::string& examples);
  ~CommandLine();

  // Comes from, weakest first: the default; `name` in the TOML file (--config, else MR_CONFIG, else
  // /etc/millrace/PROGRAM.toml); MR_NAME in the environment, where commas part repeated values;
  // --name. `value_name` is shown by --help, and is empty for a switch.
  void Setting(const std::string& name, const std::string& value_name, Target target,
               const std::string& help);
  // Comes only from --name: for what belongs to one run, such as its output.
  void Option(const std::string& name, const std::string& value_name, Target target,
              const std::string& help);
  // An option that takes every word up to the next option, as when the shell expands a glob.
  void List(const std::string& name, const std::string& value_name,
            std::vector<std::string>* values, const std::string& help);
  // A word with no --name before it.
  void Argument(const std::string& name, Target target, const std::string& help,
                bool required = true);
  // --help lists the options that follow under this title.
  void Section(const std::string& title) { section_ = title; }

  // If there are any subcommands, one is required. The parent's options may follow it.
  CommandLine& Subcommand(const std::string& name, const std::string& purpose);
  // Hands over every word from this command's first argument on, unread.
  void PassRest(std::vector<std::string>* words) { rest_ = words; }

  // `words` excludes the program's name. Returns the text to print if they ask for --help or
  // --version, and otherwise nothing.
  absl::StatusOr<std::string> Parse(std::vector<std::string> words);
  void ParseOrExit(int argc, char** argv);

  // After parsing: whether this subcommand was named, and whether --name was on the command line.
  bool chosen() const;
  bool Given(const std::string& name) const;

 private:
  struct Entry;

  explicit CommandLine(std::shared_ptr<CLI::App> app);

  void Add(const std::string& flag, const std::string& value_name, Target target,
           const std::string& help, bool layered);
  absl::Status StoreCommandLine();
  absl::Status StoreWeakerLayers();

  std::shared_ptr<CLI::App> app_;
  std::vector<Entry> entries_;
  std::vector<std::unique_ptr<CommandLine>> subcommands_;
  std::string section_ = "Options";
  std::string config_path_;
  std::vector<std::string>* rest_ = nullptr;
};

}  // namespace millrace
