#include "worker/engine/engine.h"

#include <absl/time/time.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>

#include "common/counters.h"
#include "worker/engine/execution.h"
#include "worker/engine/map_output.h"
#include "worker/engine/memory.h"
#include "worker/engine/plugin.h"

namespace millrace {
namespace {

// This thread's, and that of the child processes that have been waited for.
absl::Duration CpuTime() {
  absl::Duration total;
  for (const int who : {int{RUSAGE_THREAD}, int{RUSAGE_CHILDREN}}) {
    rusage usage{};
    getrusage(who, &usage);
    total += absl::DurationFromTimeval(usage.ru_utime) + absl::DurationFromTimeval(usage.ru_stime);
  }
  return total;
}

}  // namespace

absl::StatusOr<pb::JobInfo> DescribePlugin(const std::string& path) {
  ASSIGN_OR_RETURN(const Plugin plugin, Plugin::Load(path));
  return plugin.Describe();
}

struct Engine::State {
  absl::StatusOr<pb::TaskResult> Run(const pb::Task& task) {
    ASSIGN_OR_RETURN(const Plugin plugin, Plugin::Load(task.local().plugin()));
    const size_t budget = task.settings().memory();
    if (memory.bytes().size() != budget + MapOutput::kOverhang) {
      memory = {};
      ASSIGN_OR_RETURN(memory, Mapping::Anonymous(budget + MapOutput::kOverhang));
    }
    Execution execution(task, plugin.abi(), memory.bytes().first(budget), fetcher, meter);
    running = &execution;
    pb::TaskResult result = execution.Run();
    running = nullptr;
    memory.Release(budget);
    return result;
  }

  Mapping memory;
  Fetcher fetcher;
  Meter meter;
  std::atomic<const Execution*> running = nullptr;
};

Engine::Engine() : state_(std::make_unique<State>()) {}
Engine::~Engine() = default;

pb::TaskResult Engine::Run(const pb::Task& task) {
  const absl::Duration cpu_before = CpuTime();
  absl::StatusOr<pb::TaskResult> ran = state_->Run(task);
  pb::TaskResult result;
  if (ran.ok()) {
    result = *std::move(ran);
  } else {
    result.mutable_failure()->set_message(Message(ran.status()));
    if (absl::IsInvalidArgument(ran.status()))
      result.mutable_failure()->set_kind(pb::Failure::FATAL);
  }
  if (Plugin::IsLoaded(task.local().plugin())) result.set_spent(true);
  (*result.mutable_counters())[counters::kCpuMs] =
      absl::ToInt64Milliseconds(CpuTime() - cpu_before);
  return result;
}

void Engine::Rest() { state_->memory = {}; }

pb::Progress Engine::progress() const { return state_->meter.Read(); }

void Engine::WriteCurrentRecord(int fd) const {
  constexpr size_t kExcerpt = 200;
  const Execution* const execution = state_->running;
  const auto record = execution != nullptr ? execution->current_record() : std::nullopt;
  if (!record) return;
  char line[1024];
  const std::string_view text = record->text.substr(0, kExcerpt);
  char* end = record->path.empty()
                  ? fmt::format_to_n(line, sizeof line - 1, "It was on the key: {}", text).out
                  : fmt::format_to_n(line, sizeof line - 1, "It was on {}, byte {}: {}",
                                     record->path, record->offset, text)
                        .out;
  *end++ = '\n';
  std::ignore = write(fd, line, end - line);
}

}  // namespace millrace
