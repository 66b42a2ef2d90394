// The most that a client or a job may ask of the cluster. Each is set well above real use.
#pragma once

#include <cstddef>
#include <cstdint>

namespace millrace::limits {

// One gRPC message, in either direction.
inline constexpr int kMaxMessageSize = 64 << 20;

// A shipped plugin or side file, and the chunks that it travels in.
inline constexpr uint64_t kMaxBlobSize = uint64_t{1} << 30;
inline constexpr size_t kBlobChunkSize = 1 << 20;

// For one job.
inline constexpr size_t kMaxSpecSize = 4 << 20;
inline constexpr int kMaxSideFiles = 1000;
inline constexpr size_t kMaxLabelSize = 256;
inline constexpr size_t kMaxInputFiles = 2'000'000;
inline constexpr uint32_t kMaxMaps = 1'000'000;
inline constexpr uint32_t kMaxReducers = 10'000;
inline constexpr uint32_t kMaxAttempts = 100;
inline constexpr uint32_t kMaxSkippedRecords = 1'000'000;
inline constexpr uint64_t kMinTaskMemory = 16 << 20;

// How much of the end of an attempt's log the master keeps.
inline constexpr size_t kLogTailSize = 8 << 10;

// Jobs that are waiting or running at once.
inline constexpr size_t kMaxUnfinishedJobs = 1000;

}  // namespace millrace::limits
