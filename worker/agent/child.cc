#include "worker/agent/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "common/limits.h"
#include "common/locations.h"
#include "common/storage/environment.h"

namespace millrace {
namespace {

constexpr absl::Duration kTimeToDie = absl::Seconds(1);
// A frozen child must not hold its slot for ever by leaving a request unread.
constexpr timeval kSendTimeout = {.tv_sec = 30, .tv_usec = 0};

constexpr std::string_view kHarmlessVariables[] = {
    "HOME",         "LANG",         "LOGNAME",       "PATH",       "TMPDIR",
    "TZ",           "USER",         "PYTHONPATH",    "JAVA_HOME",  "LD_LIBRARY_PATH",
    "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "VIRTUAL_ENV"};

std::vector<std::string> CleanEnvironment(const std::vector<std::string>& passed_variables) {
  std::vector<std::string> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string_view name = assignment.substr(0, assignment.find('='));
    if (name.starts_with("LC_") || std::ranges::count(kHarmlessVariables, name) > 0 ||
        std::ranges::count(passed_variables, name) > 0) {
      kept.emplace_back(assignment);
    }
  }
  return kept;
}

absl::StatusOr<Pipe> MakePolledPipe() {
  ASSIGN_OR_RETURN(Pipe pipe, Pipe::Make());
  fcntl(pipe.read_end.fd(), F_SETFL, O_NONBLOCK);
  return pipe;
}

// One read takes all that a pipe can hold.
std::string ReadWaiting(const File& pipe) {
  char buffer[1 << 16];
  return {buffer,
          static_cast<size_t>(std::max<ssize_t>(read(pipe.fd(), buffer, sizeof buffer), 0))};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Child>> Child::Start(
    const std::vector<std::string>& passed_variables) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
    return SystemError("cannot make a socket for mr-task");
  }
  Wire wire(File(sockets[0], "the socket to mr-task"));
  const File their_socket(sockets[1], "mr-task's socket");
  setsockopt(wire.fd(), SOL_SOCKET, SO_SNDTIMEO, &kSendTimeout, sizeof kSendTimeout);
  pb::ChildSetup setup;
  for (const auto& [name, value] : CaptureStorageEnvironment()) {
    (*setup.mutable_storage_environment())[name] = value;
  }
  RETURN_IF_ERROR(wire.Send(setup));

  ASSIGN_OR_RETURN(Pipe log, MakePolledPipe());
  ASSIGN_OR_RETURN(Pipe last_record, MakePolledPipe());
  static_assert(kChildSocketFd == 3 && kLastRecordFd == 4);
  ASSIGN_OR_RETURN(Subprocess process,
                   Subprocess::Start({
                       .command = {InstalledPath("bin/mr-task")},
                       .descriptors = {-1, log.write_end.fd(), log.write_end.fd(),
                                       their_socket.fd(), last_record.write_end.fd()},
                       .environment = CleanEnvironment(passed_variables),
                       .own_group = true,
                   }));
  return std::unique_ptr<Child>(new Child(std::move(process), std::move(wire),
                                          std::move(log.read_end),
                                          std::move(last_record.read_end)));
}

Child::Child(Subprocess process, Wire wire, File log_pipe, File last_record_pipe)
    : process_(std::move(process)),
      wire_(std::move(wire)),
      log_pipe_(std::move(log_pipe)),
      last_record_pipe_(std::move(last_record_pipe)) {}

absl::StatusOr<std::optional<pb::ChildReport>> Child::Listen(absl::Duration patience, int wake_fd) {
  pb::ChildReport report;
  ASSIGN_OR_RETURN(bool whole, wire_.Take(report));
  if (whole) return report;

  pollfd events[] = {{wire_.fd(), POLLIN, 0},
                     {log_pipe_.fd(), POLLIN, 0},
                     {process_.exit_fd(), POLLIN, 0},
                     {wake_fd, POLLIN, 0}};
  poll(events, std::size(events), absl::ToInt64Milliseconds(patience));
  const auto& [message, log, exit, wake] = events;
  if (log.revents & POLLIN) CollectLog();
  if (log.revents == POLLHUP) log_pipe_ = File();  // The job closed its output.
  if (message.revents == 0) {
    if (exit.revents != 0) return ExplainEnd();
    return std::nullopt;
  }
  if (!wire_.Fill().ok()) return ExplainEnd();
  ASSIGN_OR_RETURN(whole, wire_.Take(report));
  if (whole) return report;
  return std::nullopt;
}

bool Child::AwaitEnd(absl::Duration patience) const {
  pollfd exit = {process_.exit_fd(), POLLIN, 0};
  return poll(&exit, 1, absl::ToInt64Milliseconds(patience)) > 0;
}

absl::Status Child::ExplainEnd() {
  // The socket closes as the process ends, but freeing much memory takes a while after that.
  if (!AwaitEnd(10 * kTimeToDie)) return Unavailable("the task closed its socket to the worker");
  const int status = process_.Wait();
  const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  return Unavailable("the task's process {}{}", DescribeExit(status),
                     killed ? ", as happens when the machine runs out of memory" : "");
}

std::string Child::GiveUp() {
  process_.Signal(kGiveUpSignal);
  AwaitEnd(kTimeToDie);
  process_.Signal(SIGKILL);
  process_.Wait();
  const std::string record = ReadWaiting(last_record_pipe_);
  return record.substr(0, record.find('\n'));
}

void Child::CollectLog() {
  log_ += ReadWaiting(log_pipe_);
  log_.erase(0, log_.size() - std::min(log_.size(), limits::kLogTailSize));
}

std::string Child::TakeLog() {
  CollectLog();
  return std::exchange(log_, {});
}

}  // namespace millrace
