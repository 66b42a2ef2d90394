#include "common/program.h"

#include <glog/logging.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace millrace {

std::string_view Version() { return MILLRACE_VERSION; }

void StartLogging(LogLevel level) {
  FLAGS_logtostderr = true;
  FLAGS_minloglevel = level == LogLevel::kQuiet ? google::GLOG_FATAL : google::GLOG_INFO;
  FLAGS_v = level == LogLevel::kVerbose ? 1 : 0;
  google::InitGoogleLogging(program_invocation_short_name);
}

void PrintError(const absl::Status& error) {
  std::cerr << fmt::format("{}: {}\n", program_invocation_short_name, Message(error));
}

StopSignals::StopSignals() : cancelled_(eventfd(0, EFD_CLOEXEC), "an event") {
  signal(SIGPIPE, SIG_IGN);
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  signals_ = File(signalfd(-1, &stops, SFD_CLOEXEC), "signals");
  PCHECK(signals_.fd() >= 0 && cancelled_.fd() >= 0);
}

int StopSignals::Wait() const {
  pollfd events[] = {{cancelled_.fd(), POLLIN, 0}, {signals_.fd(), POLLIN, 0}};
  PCHECK(TEMP_FAILURE_RETRY(poll(events, std::size(events), -1)) > 0);
  if (events[0].revents != 0) return 0;
  signalfd_siginfo received;
  PCHECK(read(signals_.fd(), &received, sizeof received) == sizeof received);
  return received.ssi_signo;
}

void StopSignals::Cancel() const { PCHECK(eventfd_write(cancelled_.fd(), 1) == 0); }

}  // namespace millrace
