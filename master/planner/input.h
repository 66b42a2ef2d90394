// Finding a job's input files, and refusing those that it could not read.
#pragma once

#include <vector>

#include "common/storage/storage.h"
#include "proto/job.pb.h"

namespace millrace {

// What planning needs to know of one file.
struct InputFile {
  std::string path;
  std::string version;
  uint64_t size = 0;
  uint64_t block_size = 0;  // 0 unless the store has blocks.
  uint32_t tag = 0;         // Index into JobInfo.input_tags.
  bool job_output = false;  // Its folder holds _SUCCESS.
};

// In input order. Also refuses an input that --overwrite would destroy.
absl::StatusOr<std::vector<InputFile>> ListInput(const pb::JobSpec& spec, const pb::JobInfo& info);

// Refuses a file that cannot be opened, or is not in the form that the job reads.
absl::Status CheckInputFiles(const std::vector<InputFile>& files, const pb::JobInfo& info);

}  // namespace millrace
