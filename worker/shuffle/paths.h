// Where map outputs lie in a worker's work folders.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace millrace {

// The worker makes this folder before a job's first attempt, and removes it when the job ends.
inline std::string JobFolder(std::string_view work_dir, std::string_view job_id) {
  return fmt::format("{}/{}", work_dir, job_id);
}

// Attempts take the work folders in turn, so a retry tends to meet another disk.
std::string MapOutputPath(const auto& work_dirs, std::string_view job_id, uint64_t attempt_id) {
  const std::string& work_dir = work_dirs[attempt_id % work_dirs.size()];
  return fmt::format("{}/{}.map", JobFolder(work_dir, job_id), attempt_id);
}

}  // namespace millrace
