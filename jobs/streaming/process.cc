#include "jobs/streaming/process.h"

#include <fcntl.h>
#include <mr/task.h>
#include <sched.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "jobs/streaming/concat.h"

namespace millrace::streaming {
namespace {

constexpr int kPipeSize = 256 << 10;
constexpr sched_param kNoPriority = {};

using Words = std::vector<std::string>;

// Keeps one end in `ours`, and returns the child's.
Descriptor MakePipe(Descriptor& ours, bool child_reads) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) mr::FailAttempt(Concat("cannot make a pipe: ", strerror(errno)));
  ours = Descriptor(ends[child_reads ? 1 : 0]);
  fcntl(ours.fd(), F_SETFL, O_NONBLOCK);
  return Descriptor(ends[child_reads ? 0 : 1]);
}

bool IsFile(const std::string& path) {
  struct stat info;
  return stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode);
}

// Empty if there is none.
std::string FindProgram(const std::string& name, const Assignments& environment) {
  std::string here = name.starts_with('/') ? name : Concat(mr::Task().scratch_folder, "/", name);
  if (IsFile(here)) return here;
  if (name.find('/') != std::string::npos) return "";
  const std::string path = environment.contains("PATH") ? environment.at("PATH") : "/usr/bin:/bin";
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = path.find(':', start);
    std::string candidate = Concat(path.substr(start, end - start), "/", name);
    if (IsFile(candidate) && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return "";
}

std::string FirstLine(const std::string& path) {
  char line[256] = {};
  std::ifstream(path).getline(line, sizeof line);
  return line;
}

std::vector<char*> AsArray(Words& words) {
  std::vector<char*> array(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) array[i] = words[i].data();
  return array;
}

// Returns errno's value.
int Spawn(pid_t& pid, Words words, const Assignments& environment,
          const std::array<Descriptor, 3>& streams) {
  Words variables;
  for (const auto& [name, value] : environment) variables.push_back(Concat(name, "=", value));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].fd(), i);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  posix_spawn_file_actions_addchdir_np(&actions, std::string(mr::Task().scratch_folder).c_str());

  // The task ignores SIGPIPE, which a shell's pipelines rely on.
  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawn(&pid, words[0].c_str(), &actions, &attributes,
                                AsArray(words).data(), AsArray(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string WhyNotStarted(const std::string& program, int error) {
  const std::string line = FirstLine(program);
  if (error != ENOENT || !line.starts_with("#!")) return strerror(error);
  return Concat("the worker does not have the interpreter of its first line, ", line);
}

}  // namespace

BatchScheduling::BatchScheduling()
    : changed_(sched_getscheduler(0) == SCHED_OTHER &&
               sched_setscheduler(0, SCHED_BATCH, &kNoPriority) == 0) {}

BatchScheduling::~BatchScheduling() {
  if (changed_) sched_setscheduler(0, SCHED_OTHER, &kNoPriority);
}

Process::Process(const std::string& title, Words words, const Assignments& environment) {
  const std::string program = FindProgram(words[0], environment);
  if (program.empty()) {
    mr::FailAttempt(Concat(title, " cannot start: ", words[0],
                           " is neither on the worker nor shipped; ship a script with -files"));
  }
  const std::array streams = {MakePipe(input, true), MakePipe(output, false),
                              MakePipe(errors, false)};
  for (const int fd : {input.fd(), output.fd()}) fcntl(fd, F_SETPIPE_SZ, kPipeSize);

  words[0] = program;
  int error = Spawn(pid_, words, environment, streams);
  if (error == ENOEXEC &&
      !FirstLine(program).starts_with("\177ELF")) {  // A script with no #! line.
    words.insert(words.begin(), {"/usr/bin/env", program.ends_with(".py") ? "python3" : "sh"});
    error = Spawn(pid_, words, environment, streams);
  }
  if (error != 0) mr::FailAttempt(Concat(title, " cannot start: ", WhyNotStarted(program, error)));
  exit = Descriptor(syscall(SYS_pidfd_open, pid_, 0));
  if (!exit.is_open()) mr::FailAttempt(Concat("cannot watch ", title, ": ", strerror(errno)));
}

Process::~Process() {
  if (!exit.is_open()) return;
  kill(pid_, SIGKILL);
  Reap();
}

int Process::Reap() {
  int status = W_EXITCODE(255, 0);
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  exit.Close();
  return status;
}

}  // namespace millrace::streaming
