// Another program, started by this one.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "common/file.h"
#include "common/status.h"

namespace millrace {

struct Pipe {
  static absl::StatusOr<Pipe> Make();

  File read_end;
  File write_end;
};

// The destructor kills the process, if it still runs, and reaps it. For one thread, except Signal.
class Subprocess {
 public:
  struct Options {
    // The first word is looked up in PATH unless it has a slash.
    std::vector<std::string> command;
    // The child's descriptors 0, 1, 2 and so on; -1 gives /dev/null. It inherits no others.
    std::vector<int> descriptors = {-1, 1, 2};
    // As NAME=VALUE. Unset passes ours on.
    std::optional<std::vector<std::string>> environment = std::nullopt;
    // Where it starts; empty for our own folder.
    std::string folder = {};
    // It leads a new process group, which is killed with it and hears nothing from the terminal.
    bool own_group = false;
  };

  // The child starts with every signal unblocked and at its default.
  static absl::StatusOr<Subprocess> Start(const Options& options);

  Subprocess(Subprocess&&) = default;
  ~Subprocess();

  pid_t pid() const { return pid_; }
  // Becomes readable when the process ends.
  int exit_fd() const { return handle_.fd(); }
  bool ended() const;

  // Does nothing once the process has ended.
  void Signal(int signal) const;
  // Returns waitpid(2)'s status, again if it is called again.
  int Wait();

 private:
  Subprocess(pid_t pid, File handle, bool own_group)
      : pid_(pid), handle_(std::move(handle)), own_group_(own_group) {}

  pid_t pid_;
  File handle_;
  bool own_group_;
  std::optional<int> status_;
};

// Such as "exited with status 3" or "died of SIGSEGV (Segmentation fault)".
std::string DescribeExit(int wait_status);

}  // namespace millrace
