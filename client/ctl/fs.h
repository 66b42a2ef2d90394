// `mr-ctl fs`: works on files on any storage, directly and with no master.
#pragma once

#include <string>
#include <vector>

#include "common/settings/command_line.h"

namespace millrace::ctl {

struct FsInvocation {
  // Adds the `fs` command, and its own commands under it.
  void Declare(CommandLine& line);
  // Call it after parsing, while the command line still exists.
  void NoteChoice();
  absl::Status Run(const std::string& default_fs, bool json) const;

  size_t command = 0;
  std::vector<std::string> paths;
  bool recursive = false;
  bool force = false;
  std::vector<const CommandLine*> lines;  // One for each command, until NoteChoice.
};

}  // namespace millrace::ctl
