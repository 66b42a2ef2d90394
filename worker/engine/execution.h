// One attempt: the engine's side of the plugin ABI.
#pragma once

#include <absl/time/time.h>
#include <mr/abi.h>

#include <memory>
#include <optional>
#include <span>

#include "proto/task.pb.h"
#include "worker/engine/input/split_reader.h"
#include "worker/engine/meter.h"
#include "worker/engine/outputs.h"
#include "worker/engine/record_sink.h"
#include "worker/engine/reduce_input.h"
#include "worker/engine/sampler.h"
#include "worker/engine/services.h"

namespace millrace {

class Execution {
 public:
  // `memory` is the task's budget, with MapOutput::kOverhang bytes to spare after it.
  Execution(const pb::Task& task, const mr::abi::Plugin& plugin, std::span<char> memory,
            Fetcher& fetcher, Meter& meter);

  // Call once.
  pb::TaskResult Run();

  // The record that the job was given last. It allocates nothing, so a signal handler may ask.
  struct CurrentRecord {
    std::string_view text;  // On the reduce side, the key's bytes.
    std::string_view path;  // Empty on the reduce side.
    uint64_t offset = 0;
  };
  std::optional<CurrentRecord> current_record() const;

 private:
  absl::Status Prepare();
  absl::Status PrepareMap();
  void BindHost();
  void Report();
  void EndFirstPhase();

  // These serve the plugin; see abi::Host.
  const mr::abi::File* NextFile();
  bool ReadHead(mr::abi::Head* head);
  bool NextBlock(mr::abi::Block* block);
  bool EndMap(uint64_t emit_calls);
  mr::abi::Batch NextBatch();
  void HottestKey(mr::abi::Bytes text, uint64_t records);
  mr::abi::Window* OpenOutput(mr::abi::Bytes name);
  bool Refill(mr::abi::Window* window, size_t needed);
  bool Param(mr::abi::Bytes name, mr::abi::Bytes* value);
  bool SideFile(mr::abi::Bytes name, mr::abi::File* file, mr::abi::Head* lines);
  int64_t* Counter(mr::abi::Bytes name);
  void* CompilePattern(mr::abi::Bytes pattern);
  void Note(mr::abi::Bytes text);
  void SetStatus(mr::abi::Bytes text);
  bool Fault(mr::abi::Fault fault, mr::abi::Bytes message);

  bool BadRecord(std::string_view reason, bool may_skip);
  std::string WithContext(std::string_view message);

  // Keeps the first error. Once there is one, every call that the plugin makes fails.
  bool Check(const absl::Status& status) {
    status_.Update(status);
    return status_.ok();
  }
  template <class T>
  T ValueOrEmpty(const absl::StatusOr<T>& result) {
    return Check(result.status()) ? *result : T{};
  }

  const pb::Task& task_;
  const mr::abi::Plugin& plugin_;
  const std::span<char> memory_;
  Fetcher& fetcher_;
  Meter& meter_;
  const absl::Time start_;

  mr::abi::Host host_;
  absl::Status status_;
  pb::TaskResult result_;
  JobServices services_;
  Outputs outputs_;

  SamplePlan sample_;
  std::optional<SplitReader> split_;
  bool in_piece_ = false;
  std::unique_ptr<RecordSink> sink_;  // Null if maps write the output.

  std::optional<ReduceInput> partition_;
  Records batch_;
};

}  // namespace millrace
