#include "worker/agent/resources.h"

#include <absl/strings/str_split.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <vector>

namespace millrace {
namespace {

namespace fs = std::filesystem;

// A task's default buffers, and the process round them.
constexpr uint64_t kMemoryPerSlot = 640 << 20;

// The groups that this process is in, under both versions of cgroups, and all their ancestors.
std::vector<fs::path> ControlGroups(const std::string& root) {
  std::vector<fs::path> groups;
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;  // Each is ID:CONTROLLERS:PATH.
    fs::path group = fs::path(root + "/sys/fs/cgroup") / fields[1];
    groups.push_back(group);
    for (const fs::path& name : fs::path(fields[2]).relative_path())
      groups.push_back(group /= name);
  }
  return groups;
}

// No limit is spelt "max" or -1, or the file is missing; these all give infinity.
double ReadLimit(std::istream&& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : HUGE_VAL;
}

double CoreLimit(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (std::ifstream(group / "cpu.max") >> quota >> period) return quota / period;
  if (!(std::ifstream(group / "cpu.cfs_period_us") >> period)) return HUGE_VAL;
  return ReadLimit(std::ifstream(group / "cpu.cfs_quota_us")) / period;
}

double MemoryLimit(const fs::path& group) {
  return std::min(ReadLimit(std::ifstream(group / "memory.max")),
                  ReadLimit(std::ifstream(group / "memory.limit_in_bytes")));
}

int AllowedCores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT(&allowed);
}

}  // namespace

Resources Resources::Measure(const std::string& root) {
  double cores = AllowedCores();
  double memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& group : ControlGroups(root)) {
    cores = std::min(cores, CoreLimit(group));
    memory = std::min(memory, MemoryLimit(group));
  }
  return {static_cast<int>(std::ceil(cores)), static_cast<uint64_t>(memory)};
}

int Resources::DefaultSlots() const {
  return std::clamp<uint64_t>(DefaultMemoryLimit() / kMemoryPerSlot, 1, cores);
}

}  // namespace millrace
