#include "client/debug_runner.h"

#include <fcntl.h>
#include <unistd.h>

#include "worker/engine/engine.h"

namespace millrace {
namespace {

class DebugRunner final : public Runner {
 public:
  absl::StatusOr<pb::JobInfo> Describe(const std::string& plugin) override {
    return DescribePlugin(plugin);
  }

  absl::StatusOr<pb::TaskResult> Run(pb::Task task, LiveAttempt&) override {
    ASSIGN_OR_RETURN(const File home, File::Open(".", O_PATH));
    const std::string& scratch = task.local().scratch_dir();
    if (chdir(scratch.c_str()) != 0) return SystemError("cannot enter {}", scratch);
    pb::TaskResult result = engine_.Run(task);
    fflush(stdout);
    if (fchdir(home.fd()) != 0) return SystemError("cannot leave {}", scratch);
    return result;
  }

 private:
  Engine engine_;
};

}  // namespace

std::unique_ptr<Runner> MakeDebugRunner() { return std::make_unique<DebugRunner>(); }

}  // namespace millrace
