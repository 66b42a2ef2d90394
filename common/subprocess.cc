#include "common/subprocess.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace millrace {
namespace {

std::vector<char*> Pointers(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Each goes by way of a number above all the others, so that none is overwritten before its turn.
void ArrangeDescriptors(const std::vector<int>& descriptors, posix_spawn_file_actions_t* actions) {
  const int count = descriptors.size();
  const int spare = std::max(count, std::ranges::max(descriptors) + 1);
  for (int i = 0; i < count; ++i) {
    if (descriptors[i] < 0) {
      posix_spawn_file_actions_addopen(actions, spare + i, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(actions, descriptors[i], spare + i);
    }
  }
  for (int i = 0; i < count; ++i) posix_spawn_file_actions_adddup2(actions, spare + i, i);
  posix_spawn_file_actions_addclosefrom_np(actions, count);
}

void ResetSignals(posix_spawnattr_t* attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(attributes, &signals);
}

absl::StatusOr<pid_t> Spawn(const Subprocess::Options& options) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  };
  ArrangeDescriptors(options.descriptors, &actions);
  if (!options.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  }
  ResetSignals(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                            (options.own_group ? POSIX_SPAWN_SETPGROUP : 0));
  pid_t pid = 0;
  errno = posix_spawnp(&pid, options.command.front().c_str(), &actions, &attributes,
                       Pointers(options.command).data(),
                       options.environment ? Pointers(*options.environment).data() : environ);
  if (errno != 0) return SystemError("cannot run {}", options.command.front());
  return pid;
}

}  // namespace

absl::StatusOr<Pipe> Pipe::Make() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return SystemError("cannot make a pipe");
  return Pipe{File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

absl::StatusOr<Subprocess> Subprocess::Start(const Options& options) {
  ASSIGN_OR_RETURN(const pid_t pid, Spawn(options));
  File handle(syscall(SYS_pidfd_open, pid, 0), options.command.front());
  if (handle.fd() >= 0) return Subprocess(pid, std::move(handle), options.own_group);
  absl::Status error = SystemError("cannot watch {}", options.command.front());
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
  return error;
}

Subprocess::~Subprocess() {
  if (handle_.fd() < 0) return;
  Signal(SIGKILL);
  Wait();
}

bool Subprocess::ended() const {
  pollfd exit = {exit_fd(), POLLIN, 0};
  return poll(&exit, 1, 0) > 0;
}

void Subprocess::Signal(int signal) const {
  syscall(SYS_pidfd_send_signal, handle_.fd(), signal, nullptr, 0);
}

int Subprocess::Wait() {
  if (status_) return *status_;
  if (own_group_) {
    // Until the leader is reaped, its number cannot come to mean another group.
    siginfo_t ignored;
    TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &ignored, WEXITED | WNOWAIT));
    kill(-pid_, SIGKILL);
  }
  TEMP_FAILURE_RETRY(waitpid(pid_, &status_.emplace(W_EXITCODE(255, 0)), 0));
  return *status_;
}

std::string DescribeExit(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  const char* name = sigabbrev_np(signal);
  if (name == nullptr) return fmt::format("died of signal {}", signal);
  return fmt::format("died of SIG{} ({})", name, sigdescr_np(signal));
}

}  // namespace millrace
