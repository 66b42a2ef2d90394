// Reads a shuffle server's answer (protocol.h) as it arrives, in stretches of any size.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/status.h"
#include "proto/task.pb.h"
#include "worker/shuffle/fetch.h"

namespace millrace {

class AnswerReader {
 public:
  // `maps` are those that were asked for. All arguments must outlive the reader.
  AnswerReader(const pb::Task& task, std::span<const uint32_t> maps, bool framed, FetchSink& sink)
      : task_(task), maps_(maps), framed_(framed), sink_(sink) {}

  absl::Status Read(std::string_view bytes);

  // Those that have not arrived whole.
  std::span<const uint32_t> awaited() const { return maps_; }
  // Those of which the server has no sound output.
  const std::vector<uint32_t>& missing() const { return missing_; }
  bool sink_failed() const { return sink_failed_; }

 private:
  absl::Status ReadPlain(std::string_view bytes);
  absl::Status ReadRow(std::string_view& bytes);
  absl::Status FromSink(absl::Status status);

  const pb::Task& task_;
  std::span<const uint32_t> maps_;
  const bool framed_;
  FetchSink& sink_;

  std::string frame_;
  std::string inflated_;
  std::string row_;
  uint64_t run_bytes_left_ = 0;
  std::vector<uint32_t> missing_;
  bool sink_failed_ = false;
};

}  // namespace millrace
