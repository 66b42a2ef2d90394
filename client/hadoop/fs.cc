#include "client/hadoop/fs.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "client/hadoop/bare_paths.h"
#include "client/hadoop/fs_commands.h"
#include "client/streaming/properties.h"
#include "client/streaming/translate.h"
#include "common/storage/glob.h"
#include "common/text.h"

namespace millrace::hadoop {
namespace {

enum class Paths : uint8_t {
  kEach,
  kEachOrHome,
  kSourcesAndTarget,
  kSourcesAndMaybeTarget,
};

struct Command {
  std::string_view name;
  FsCommand* run;
  Paths paths;
  const char* options = "";
  const char* implied_option = "";
};

constexpr Command kCommands[] = {
    {"-cat", Cat, Paths::kEach, "-ignoreCrc"},
    {"-copyFromLocal", Put, Paths::kSourcesAndMaybeTarget, "-f -l -d"},
    {"-copyToLocal", Get, Paths::kSourcesAndMaybeTarget, "-f -ignoreCrc"},
    {"-count", Count, Paths::kEachOrHome},
    {"-cp", Copy, Paths::kSourcesAndTarget, "-f -d"},
    {"-du", DiskUsage, Paths::kEachOrHome, "-s -h"},
    {"-dus", DiskUsage, Paths::kEachOrHome, "-h", "-s"},
    {"-get", Get, Paths::kSourcesAndMaybeTarget, "-f -ignoreCrc"},
    {"-getmerge", GetMerged, Paths::kSourcesAndTarget, "-nl -skip-empty-file"},
    {"-head", Head, Paths::kEach},
    {"-ls", List, Paths::kEachOrHome, "-C -d -h -R -t -S -r"},
    {"-lsr", List, Paths::kEachOrHome, "-C -h", "-R"},
    {"-mkdir", MakeFolder, Paths::kEach, "-p"},
    {"-moveFromLocal", MoveFromLocal, Paths::kSourcesAndTarget},
    {"-mv", Move, Paths::kSourcesAndTarget},
    {"-put", Put, Paths::kSourcesAndMaybeTarget, "-f -l -d"},
    {"-rm", Remove, Paths::kEach, "-f -r -R -skipTrash"},
    {"-rmdir", RemoveFolder, Paths::kEach},
    {"-rmr", Remove, Paths::kEach, "-f -skipTrash", "-r"},
    {"-tail", Tail, Paths::kEach},
    {"-test", Test, Paths::kEach, "-d -e -f -s -z"},
    {"-text", Text, Paths::kEach, "-ignoreCrc"},
    {"-touchz", Touch, Paths::kEach},
};

std::string Usage(const Command& command) {
  std::string usage(command.name);
  for (const auto option : absl::StrSplit(command.options, ' ', absl::SkipEmpty())) {
    usage += fmt::format(" [{}]", std::string(option));
  }
  constexpr const char* kForms[] = {" PATH...", " [PATH...]", " SOURCE... TARGET",
                                    " SOURCE... [TARGET]"};
  return usage + kForms[static_cast<int>(command.paths)];
}

std::string Usage() {
  std::string usage = "Usage: hadoop fs [-conf FILE] [-D NAME=VALUE] [-fs URL] COMMAND\n";
  for (const Command& command : kCommands) usage += fmt::format("  {}\n", Usage(command));
  return usage;
}

absl::Status ReadGenericOptions(std::vector<std::string>& words, const HadoopConfiguration& site,
                                FsCall& call) {
  ASSIGN_OR_RETURN(const auto flags, streaming::HadoopFlags::TakeGenericFrom(words));
  ASSIGN_OR_RETURN(const streaming::Properties properties, GatherProperties(site, flags));
  const char* const fallback = getenv("MR_DEFAULT_FS");
  call.default_fs = DefaultFileSystem(properties, fallback != nullptr ? fallback : "");
  call.keeps_trash = atof(properties.Text("fs.trash.interval").c_str()) > 0;
  return absl::OkStatus();
}

absl::StatusOr<const Command*> ReadCommand(const std::vector<std::string>& words, FsCall& call) {
  if (words.empty()) return Invalid("name a command\n{}", Usage());
  const Command* const command = std::ranges::find(kCommands, words[0], &Command::name);
  if (command == std::end(kCommands))
    return Invalid("Millrace does not have {}\n{}", words[0], Usage());

  const std::set<std::string> known = absl::StrSplit(command->options, ' ');
  call.options = {command->implied_option};
  auto word = words.begin() + 1;
  for (; word != words.end() && word->starts_with('-') && *word != "-" && *word != "--"; ++word) {
    if (!known.contains(*word)) return Invalid("{} is not an option of {}", *word, Usage(*command));
    call.options.insert(*word);
  }
  call.paths = {word != words.end() && *word == "--" ? word + 1 : word, words.end()};
  if (call.paths.empty() && command->paths == Paths::kEachOrHome) call.paths = {"."};
  if (call.paths.size() == 1 && command->paths == Paths::kSourcesAndMaybeTarget)
    call.paths.emplace_back(".");
  if (call.paths.size() < (command->paths == Paths::kSourcesAndTarget ? 2 : 1)) {
    return Invalid("a path is missing from {}", Usage(*command));
  }
  return command;
}

}  // namespace

absl::StatusOr<std::vector<FileInfo>> FsCall::Match(const std::string& typed) const {
  ASSIGN_OR_RETURN(const std::string pattern, Qualify(typed, default_fs));
  absl::StatusOr<std::vector<FileInfo>> matches = Glob(pattern, HiddenNames::kMatch);
  if (!absl::IsNotFound(matches.status())) return matches;
  return absl::NotFoundError(fmt::format("`{}': No such file or directory", typed));
}

int RunFs(std::vector<std::string> words, const HadoopConfiguration& site) {
  if (!words.empty() && (words[0] == "-help" || words[0] == "--help" || words[0] == "-usage")) {
    fmt::print("{}", Usage());
    return 0;
  }
  FsCall call;
  const absl::Status generic = ReadGenericOptions(words, site, call);
  const absl::StatusOr<const Command*> command = generic.ok() ? ReadCommand(words, call) : generic;
  if (!command.ok()) {
    fmt::print(stderr, "hadoop fs: {}\n", Printable(Message(command.status())));
    return kUsageStatus;
  }
  const bool copies = (*command)->paths >= Paths::kSourcesAndTarget;
  int exit_status = 0;
  for (const std::string& path : std::span(call.paths).last(copies ? 1 : call.paths.size())) {
    const absl::Status done = (*command)->run(call, path);
    if (!done.ok()) exit_status = 1;
    if (done.message().empty()) continue;
    fmt::print(stderr, "{}: {}\n", (*command)->name.substr(1), Printable(Message(done)));
  }
  return fflush(stdout) == 0 ? exit_status : 1;
}

}  // namespace millrace::hadoop
