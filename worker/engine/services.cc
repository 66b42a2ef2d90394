#include "worker/engine/services.h"

#include <algorithm>
#include <filesystem>

#include "common/counters.h"
#include "common/input_format.h"
#include "common/text.h"

namespace millrace {

absl::StatusOr<int64_t*> JobServices::Counter(std::string_view name) {
  if (const auto known = counters_.find(name); known != counters_.end()) return &known->second;
  if (name.size() > counters::kMaxNameSize) {
    return Invalid("the name of the counter \"{}\" is longer than {} bytes",
                   PrintableLine(name, 40), counters::kMaxNameSize);
  }
  if (counters_.size() == counters::kMaxJobCounters) {
    return Invalid("a job may have at most {} counters, and \"{}\" is one more",
                   counters::kMaxJobCounters, PrintableLine(name));
  }
  return &counters_[std::string(name)];
}

absl::StatusOr<Pattern*> JobServices::CompilePattern(std::string_view expression) {
  Pattern& pattern = patterns_.try_emplace(std::string(expression), expression).first->second;
  RETURN_IF_ERROR(pattern.Check());
  return &pattern;
}

void JobServices::EnterBlock(std::string_view lines) {
  for (auto& [expression, pattern] : patterns_) pattern.EnterBlock(lines);
}

absl::Status JobServices::FindSideFile(std::string_view name, mr::abi::File& file,
                                       mr::abi::Head* lines) {
  const auto& shipped = task_.local().side_files();
  const auto found = std::ranges::find(shipped, name, &pb::Task::Local::SideFile::name);
  if (found == shipped.end()) return Invalid("--file {}=PATH is missing", PrintableLine(name));
  std::error_code error;
  file = {.path = std::string_view(found->origin()),
          .local_path = std::string_view(found->path()),
          .length = std::filesystem::file_size(found->path(), error)};
  if (error) return Unavailable("cannot read {}: {}", found->path(), error.message());
  if (lines == nullptr) return absl::OkStatus();

  if (!side_files_.contains(found->name())) {
    RETURN_IF_ERROR(CheckFormatByName(found->origin()));
    const Source source{.path = found->path(),
                        .name = found->origin(),
                        .range = {.end = file.length, .likely_end = file.length},
                        .encoding = task_.settings().input().encoding()};
    ASSIGN_OR_RETURN(side_files_[found->name()], FileHead::Read(source, SIZE_MAX, SIZE_MAX));
  }
  *lines = side_files_[found->name()].view();
  return absl::OkStatus();
}

void JobServices::Report(pb::TaskResult& result) const {
  for (const auto& [name, value] : counters_) {
    (*result.mutable_counters())[counters::kJobPrefix + Printable(name)] += value;
  }
}

}  // namespace millrace
