#include "master/job_spec.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "common/limits.h"
#include "common/storage/path.h"
#include "common/text.h"

namespace millrace {
namespace {

constexpr uint32_t kDefaultAttempts = 4;
constexpr uint64_t kDefaultTimeoutMs = 10 * 60 * 1000;
constexpr uint64_t kDefaultMemory = 512 << 20;
constexpr size_t kMaxNameBytes = 255;

bool Declares(const auto& declared, const std::string& name) {
  return std::ranges::any_of(declared, [&](const auto& entry) { return entry.name() == name; });
}

// Such as "it takes top, year".
std::string WhatItTakes(const auto& declared) {
  if (declared.empty()) return "it takes none";
  const auto add_name = [](std::string* out, const auto& entry) { out->append(entry.name()); };
  return "it takes " + absl::StrJoin(declared, ", ", add_name);
}

template <class Number>
bool Spells(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && !std::isnan(number);
}

absl::Status CheckType(const pb::JobInfo::Param& param, const std::string& value) {
  const auto must_be = [&](bool holds, std::string_view what) {
    if (holds) return absl::OkStatus();
    return Invalid("--param {} must be {}, not '{}'", param.name(), what, PrintableLine(value, 80));
  };
  switch (param.type()) {
    case pb::JobInfo::Param::INTEGER:
      return must_be(Spells<int64_t>(value), "an integer");
    case pb::JobInfo::Param::REAL:
      return must_be(Spells<double>(value), "a number");
    case pb::JobInfo::Param::FLAG:
      return must_be(value == "true" || value == "false", "true or false");
    default:
      return absl::OkStatus();
  }
}

absl::Status CheckParams(const pb::TaskSettings& settings, const pb::JobInfo& info) {
  for (const auto& [name, value] : settings.params()) {
    if (Declares(info.params(), name)) continue;
    return Invalid("{} has no parameter '{}'; {}", info.name(), PrintableLine(name, 80),
                   WhatItTakes(info.params()));
  }
  for (const pb::JobInfo::Param& param : info.params()) {
    if (settings.params().contains(param.name())) {
      RETURN_IF_ERROR(CheckType(param, settings.params().at(param.name())));
    } else if (param.required()) {
      return Invalid("{} needs --param {}=VALUE: {}", info.name(), param.name(), param.help());
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSideFiles(const pb::JobSpec& spec, const pb::JobInfo& info) {
  for (const pb::JobSpec::SideFile& file : spec.side_files()) {
    if (info.open_side_files() || Declares(info.side_files(), file.name())) continue;
    return Invalid("{} has no side file '{}'; {}", info.name(), PrintableLine(file.name()),
                   WhatItTakes(info.side_files()));
  }
  for (const pb::JobInfo::Named& wanted : info.side_files()) {
    if (Declares(spec.side_files(), wanted.name())) continue;
    return Invalid("{} needs --file {}=PATH: {}", info.name(), wanted.name(), wanted.help());
  }
  return absl::OkStatus();
}

// Tasks may make a file of each name.
absl::Status CheckSideFileNames(const pb::JobSpec& spec) {
  std::set<std::string_view> seen;
  for (const pb::JobSpec::SideFile& file : spec.side_files()) {
    const std::string& name = file.name();
    if (name.empty() || name == "." || name == ".." || name.size() > kMaxNameBytes ||
        name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
      return Invalid("'{}' cannot name a side file; use a plain file name",
                     PrintableLine(name, 80));
    }
    if (!seen.insert(name).second) return Invalid("--file {} is given twice", PrintableLine(name));
  }
  return absl::OkStatus();
}

absl::Status AtMost(std::string_view what, uint64_t value, uint64_t limit) {
  return value <= limit ? absl::OkStatus()
                        : Invalid("{} is at most {}, not {}", what, limit, value);
}

}  // namespace

absl::Status CheckLimits(const pb::JobSpec& spec) {
  const pb::TaskSettings& settings = spec.settings();
  if (spec.ByteSizeLong() > limits::kMaxSpecSize) {
    return Invalid(
        "the job's paths and parameters take {}, and the limit is {}; name folders rather than "
        "files, and ship large values with --file",
        FormatBytes(spec.ByteSizeLong()), FormatBytes(limits::kMaxSpecSize));
  }
  RETURN_IF_ERROR(AtMost("the length of a job's name", spec.job().size(), kMaxNameBytes));
  RETURN_IF_ERROR(AtMost("the length of --name", spec.label().size(), limits::kMaxLabelSize));
  RETURN_IF_ERROR(
      AtMost("the number of side files", spec.side_files_size(), limits::kMaxSideFiles));
  RETURN_IF_ERROR(AtMost("--max-attempts", spec.max_attempts(), limits::kMaxAttempts));
  RETURN_IF_ERROR(
      AtMost("--skip-bad-records", settings.skip_bad_records(), limits::kMaxSkippedRecords));
  if (settings.memory() != 0 && settings.memory() < limits::kMinTaskMemory) {
    return Invalid("--memory is at least {}", FormatBytes(limits::kMinTaskMemory));
  }
  if (spec.inputs().empty()) return Invalid("the job has no input; give it --input PATH");
  if (!spec.output().starts_with('/') && !IsUrl(spec.output())) {
    return Invalid("the output must be an absolute path or a URL, not '{}'",
                   PrintableLine(spec.output()));
  }
  return CheckSideFileNames(spec);
}

absl::StatusOr<pb::JobSpec> CompleteSpec(pb::JobSpec spec, const pb::JobInfo& info,
                                         uint64_t slot_memory) {
  RETURN_IF_ERROR(CheckParams(spec.settings(), info));
  RETURN_IF_ERROR(CheckSideFiles(spec, info));
  if (spec.max_attempts() == 0) spec.set_max_attempts(kDefaultAttempts);
  if (spec.task_timeout_ms() == 0) spec.set_task_timeout_ms(kDefaultTimeoutMs);
  if (spec.settings().memory() == 0) {
    spec.mutable_settings()->set_memory(
        std::clamp(slot_memory / 2, limits::kMinTaskMemory, kDefaultMemory));
  }
  return spec;
}

}  // namespace millrace
