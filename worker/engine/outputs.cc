#include "worker/engine/outputs.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "common/counters.h"
#include "common/text.h"
#include "worker/engine/compress.h"

namespace millrace {
namespace {

constexpr size_t kMaxNamedOutputs = 100;
constexpr size_t kMaxOutputNameSize = 100;

}  // namespace

Outputs::Output::Output(Outputs& all, std::string_view name)
    : name(name), spool([this, &all](std::string_view bytes) { return all.Write(*this, bytes); }) {}

absl::StatusOr<mr::abi::Window*> Outputs::Open(std::string_view name) {
  const auto open = std::ranges::find(outputs_, name, &Output::name);
  if (open != outputs_.end()) return &open->spool.window();
  if (name == "part" || name.size() > kMaxOutputNameSize ||
      !std::ranges::all_of(name, absl::ascii_isalnum)) {
    return Invalid(
        "\"{}\" cannot name an output: use 1 to {} ASCII letters and digits, not \"part\"",
        PrintableLine(name), kMaxOutputNameSize);
  }
  if (!name.empty() && outputs_.size() > kMaxNamedOutputs) {
    return Invalid("a task may write at most {} named outputs", kMaxNamedOutputs);
  }
  return &outputs_.emplace_back(*this, name).spool.window();
}

absl::Status Outputs::Refill(const mr::abi::Window* window, size_t needed) {
  const auto owns = [&](Output& output) { return &output.spool.window() == window; };
  return std::ranges::find_if(outputs_, owns)->spool.Reserve(needed);
}

absl::Status Outputs::Write(Output& output, std::string_view bytes) {
  if (task_.stage() == pb::SAMPLE) return absl::OkStatus();
  if (output.file == nullptr) {
    ASSIGN_OR_RETURN(Storage* const storage, StorageFor(task_.staging().output()));
    ASSIGN_OR_RETURN(std::unique_ptr<Writer> file,
                     storage->Stage(task_.staging(), task_.attempt_id(), FileName(output.name)));
    output.file = Compress(std::move(file), task_.settings().compression());
  }
  return output.file->Write(bytes);
}

std::string Outputs::FileName(const std::string& name) const {
  std::string_view side = task_.stage() == pb::REDUCE ? "r-" : "m-";
  if (name.empty() && task_.settings().plain_part_names()) side = "";
  return fmt::format("{}-{}{:05}{}", name.empty() ? "part" : name, side, task_.index(),
                     FileEnding(task_.settings().compression()));
}

absl::Status Outputs::Close(pb::TaskResult& result) {
  const bool writes_part = task_.stage() == pb::REDUCE || task_.reducers() == 0;
  if (writes_part && !task_.settings().lazy_output()) {
    RETURN_IF_ERROR(Open("").status());
    RETURN_IF_ERROR(Write(*std::ranges::find(outputs_, "", &Output::name), ""));
  }
  for (Output& output : outputs_) {
    RETURN_IF_ERROR(output.spool.Flush());
    if (output.file == nullptr) continue;
    ASSIGN_OR_RETURN(pb::Receipt receipt, output.file->Close());
    (*result.mutable_counters())[counters::kOutputRecords] += output.spool.window().records;
    (*result.mutable_counters())[counters::kOutputBytes] += receipt.size();
    *result.add_receipts() = std::move(receipt);
  }
  return absl::OkStatus();
}

}  // namespace millrace
