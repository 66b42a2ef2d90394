// Pulls one partition of many map outputs from the workers that hold them.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/http/client.h"
#include "common/status.h"
#include "proto/task.pb.h"
#include "worker/shuffle/map_file.h"

namespace millrace {

// Takes fetched outputs, of which several may be arriving at once.
class FetchSink {
 public:
  virtual ~FetchSink() = default;

  virtual absl::Status Begin(uint32_t map, IndexRow row) = 0;
  // The next bytes of that map's runs, which come one after another.
  virtual absl::Status Append(uint32_t map, std::string_view bytes) = 0;
};

// Keeps its connections from one partition to the next. For one thread.
class Fetcher {
 public:
  struct Outcome {
    absl::Status status;
    std::vector<uint32_t> lost_maps;  // Empty if the fault was the sink's.
    uint64_t wire_bytes = 0;
  };

  // Below this many bytes a second, a link is slower than LZ4 by enough that compressing pays.
  static constexpr double kSlowLink = 150e6;

  explicit Fetcher(double slow_link = kSlowLink) : slow_link_(slow_link) {}

  // Fetches the reduce task's partition of every map that ran on another worker.
  Outcome Fetch(const pb::Task& task, FetchSink& sink);

 private:
  class Transfer;

  const double slow_link_;
  HttpClient client_;
  absl::flat_hash_set<std::string> slow_servers_;
};

}  // namespace millrace
