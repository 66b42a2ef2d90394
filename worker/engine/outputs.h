// The files that an attempt stages: its part, and any named outputs.
#pragma once

#include <mr/abi.h>

#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "common/storage/storage.h"
#include "proto/task.pb.h"
#include "worker/engine/spool.h"

namespace millrace {

class Outputs {
 public:
  explicit Outputs(const pb::Task& task) : task_(task) {}

  // The empty name is the task's part. Opening a name again gives the same window.
  absl::StatusOr<mr::abi::Window*> Open(std::string_view name);
  absl::Status Refill(const mr::abi::Window* window, size_t needed);
  // Makes every file durable, and adds the receipts and counters. Without this, all are abandoned.
  absl::Status Close(pb::TaskResult& result);

 private:
  struct Output {
    Output(Outputs& all, std::string_view name);

    const std::string name;
    Spool spool;
    std::unique_ptr<Writer> file;  // Made when there is something to write.
  };

  absl::Status Write(Output& output, std::string_view bytes);
  std::string FileName(const std::string& name) const;

  const pb::Task& task_;
  std::list<Output> outputs_;
};

}  // namespace millrace
