// What the engine keeps for a job during one attempt: counters, patterns and side files. All that
// it hands out lasts as long as it does.
#pragma once

#include <mr/abi.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "common/status.h"
#include "proto/task.pb.h"
#include "worker/engine/input/record_reader.h"

namespace re2 {
class RE2;
}

namespace millrace {

class JobServices {
 public:
  explicit JobServices(const pb::Task& task);
  ~JobServices();

  absl::StatusOr<int64_t*> Counter(std::string_view name);
  absl::StatusOr<re2::RE2*> CompilePattern(std::string_view pattern);
  static bool Match(const re2::RE2& pattern, std::string_view text,
                    std::span<mr::abi::Bytes> groups);
  // Reads it only if `lines` is set.
  absl::Status FindSideFile(std::string_view name, mr::abi::File& file, mr::abi::Head* lines);

  void Report(pb::TaskResult& result) const;

 private:
  const pb::Task& task_;
  std::map<std::string, int64_t, std::less<>> counters_;
  std::map<std::string, std::unique_ptr<re2::RE2>, std::less<>> patterns_;
  std::map<std::string, FileHead> side_files_;
};

}  // namespace millrace
