#include "common/program.h"

#include <absl/synchronization/mutex.h>
#include <glog/logging.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "common/text.h"

namespace millrace {
namespace {

constexpr int kStopSignals[] = {SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t caught_signal = 0;

}  // namespace

std::string_view Version() { return MILLRACE_VERSION; }

std::string EnvironmentVariable(const std::string& name) {
  const char* value = getenv(name.c_str());
  return value != nullptr ? value : "";
}

void StartProgram(LogLevel level) {
  // Debian builds Abseil with this on, and it costs the master a twentieth of its time.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  FLAGS_logtostderr = true;
  FLAGS_minloglevel = level == LogLevel::kQuiet ? google::GLOG_FATAL : google::GLOG_INFO;
  FLAGS_v = level == LogLevel::kVerbose ? 1 : 0;
  google::InitGoogleLogging(program_invocation_short_name);
}

void PrintError(const absl::Status& error) {
  std::cerr << fmt::format("{}: {}\n", program_invocation_short_name, Printable(Message(error)));
}

// The signals are blocked everywhere but in Wait, so they interrupt no other call. A signalfd would
// hide Ctrl-C from a debugger.
StopSignals::StopSignals() : cancelled_(eventfd(0, EFD_CLOEXEC), "an event") {
  PCHECK(cancelled_.fd() >= 0);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGCHLD, SIG_DFL);  // If it came to us ignored, children would leave no exit status.
  struct sigaction action = {};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  for (const int stop : kStopSignals) sigaddset(&action.sa_mask, stop);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, nullptr);
  for (const int stop : kStopSignals) {
    struct sigaction before;
    sigaction(stop, &action, &before);
    if (stop == SIGHUP && before.sa_handler == SIG_IGN) signal(SIGHUP, SIG_IGN);
  }
}

int StopSignals::Wait(absl::Duration patience) const {
  sigset_t none;
  sigemptyset(&none);
  const timespec timeout = absl::ToTimespec(patience);
  pollfd cancelled = {cancelled_.fd(), POLLIN, 0};
  caught_signal = 0;
  while (ppoll(&cancelled, 1, &timeout, &none) < 0 && caught_signal == 0) PCHECK(errno == EINTR);
  return caught_signal;
}

void StopSignals::Cancel() const { PCHECK(eventfd_write(cancelled_.fd(), 1) == 0); }

}  // namespace millrace
