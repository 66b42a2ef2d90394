// What the engine keeps for a job during one attempt: counters, patterns and side files. All that
// it hands out lasts as long as it does.
#pragma once

#include <mr/abi.h>

#include <map>
#include <string>
#include <string_view>

#include "common/status.h"
#include "proto/task.pb.h"
#include "worker/engine/input/record_reader.h"
#include "worker/engine/pattern.h"

namespace millrace {

class JobServices {
 public:
  explicit JobServices(const pb::Task& task) : task_(task) {}

  absl::StatusOr<int64_t*> Counter(std::string_view name);
  absl::StatusOr<Pattern*> CompilePattern(std::string_view expression);
  // As Pattern::EnterBlock.
  void EnterBlock(std::string_view lines);
  // Reads it only if `lines` is set.
  absl::Status FindSideFile(std::string_view name, mr::abi::File& file, mr::abi::Head* lines);

  void Report(pb::TaskResult& result) const;

 private:
  const pb::Task& task_;
  std::map<std::string, int64_t, std::less<>> counters_;
  std::map<std::string, Pattern, std::less<>> patterns_;
  std::map<std::string, FileHead> side_files_;
};

}  // namespace millrace
