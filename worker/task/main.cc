// mr-task: the process in which job code runs. A worker keeps one for each slot.

#include <absl/synchronization/mutex.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "common/program.h"
#include "common/storage/environment.h"
#include "proto/child.pb.h"
#include "worker/engine/engine.h"
#include "worker/task/death.h"
#include "worker/task/descendants.h"
#include "worker/task/wire.h"

namespace millrace {
namespace {

constexpr int kTickMs = 100;
constexpr int kIdleMsBeforeRest = 5000;

// Takes along every process that the job started. The worker gives each child its own group.
[[noreturn]] void DieWithGroup() {
  KillDescendants();
  kill(-getpid(), SIGKILL);
  _exit(1);
}

bool HasChildProcesses() {
  siginfo_t ignored;
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

class TaskProcess {
 public:
  // Serves requests until the worker goes.
  [[noreturn]] void Serve() {
    PrepareForDeath(engine_);
    const std::jthread ticker([this] { Tick(); });
    pb::ChildSetup setup;
    if (!wire_.Receive(setup).ok()) DieWithGroup();
    UseStorageEnvironment({setup.storage_environment().begin(), setup.storage_environment().end()});

    for (pb::ChildRequest request; wire_.Receive(request).ok(); RestIfIdle()) {
      const pb::ChildReport report =
          request.has_run() ? Run(request.run()) : Describe(request.describe());
      fflush(nullptr);
      const absl::MutexLock lock(&mutex_);
      running_ = false;
      if (!wire_.Send(report).ok()) break;
    }
    DieWithGroup();
  }

 private:
  static pb::ChildReport Describe(const std::string& plugin) {
    pb::ChildReport report;
    if (absl::StatusOr<pb::JobInfo> job = DescribePlugin(plugin); job.ok()) {
      *report.mutable_job() = *std::move(job);
    } else {
      report.set_refusal(Message(job.status()));
    }
    return report;
  }

  pb::ChildReport Run(const pb::Task& task) {
    {
      const absl::MutexLock lock(&mutex_);
      running_ = true;
    }
    pb::ChildReport report;
    pb::TaskResult& result = *report.mutable_result();
    if (chdir(task.local().scratch_dir().c_str()) == 0) {
      result = engine_.Run(task);
    } else {
      result.mutable_failure()->set_message(
          Message(SystemError("cannot enter {}", task.local().scratch_dir())));
    }
    // Those of the job's other threads end only when the worker ends this whole group.
    if (HasChildProcesses()) {
      KillDescendants();
      result.set_spent(true);
    }
    return report;
  }

  void RestIfIdle() {
    pollfd request = {wire_.fd(), POLLIN, 0};
    if (poll(&request, 1, kIdleMsBeforeRest) == 0) engine_.Rest();
  }

  // Reports progress, and notices the worker's death even if the job hangs.
  [[noreturn]] void Tick() {
    pollfd hang_up = {wire_.fd(), POLLRDHUP, 0};
    while (poll(&hang_up, 1, kTickMs) <= 0) {
      const absl::MutexLock lock(&mutex_);
      if (!running_) continue;
      pb::ChildReport report;
      *report.mutable_progress() = engine_.progress();
      wire_.Send(report).IgnoreError();
    }
    DieWithGroup();
  }

  Engine engine_;
  Wire wire_{File(kChildSocketFd, "the socket to the worker")};
  // Held while sending, so that no progress follows an attempt's result.
  absl::Mutex mutex_;
  bool running_ ABSL_GUARDED_BY(mutex_) = false;
};

void PrepareForJobCode() {
  for (const int fd : {kChildSocketFd, kLastRecordFd}) fcntl(fd, F_SETFD, FD_CLOEXEC);
  // What was printed before a crash reaches the log.
  setvbuf(stdout, nullptr, _IOLBF, 0);
  // These become errors of the write that caused them.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  AdoptDescendants();
  // If memory runs out before the worker notices, the kernel picks us and not a daemon.
  if (const auto score = File::Open("/proc/self/oom_score_adj", O_WRONLY); score.ok()) {
    score->Write("1000").IgnoreError();
  }
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  if (argc > 1 || fcntl(millrace::kChildSocketFd, F_GETFD) < 0) {
    fmt::print("mr-task (Millrace) {}\nRuns job code for mr-worker, which starts it by itself.\n",
               millrace::Version());
    const std::string_view flag = argc > 1 ? argv[1] : "";
    return flag == "--help" || flag == "--version" ? 0 : 2;
  }
  millrace::StartProgram(millrace::LogLevel::kQuiet);
  millrace::PrepareForJobCode();
  millrace::TaskProcess().Serve();
}
