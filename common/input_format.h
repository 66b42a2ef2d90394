// What the planner and the engine must agree on about an input file.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/status.h"
#include "proto/job.pb.h"

namespace millrace {

enum class Compression : uint8_t { kNone, kGzip, kDeflate, kBzip2, kZstd };

// Goes by the name's ending, in any letter case.
Compression CompressionOf(std::string_view path);

// Whether a reader that starts in mid-file can find the next record. If not, one task reads it all.
bool CanCut(std::string_view path, const pb::InputOptions& options);

// Refuses options that no file could be read with, such as an unknown encoding.
absl::Status CheckInputOptions(const pb::InputOptions& options);

// Refuses a file whose name shows a format that Millrace does not read.
absl::Status CheckFormatByName(std::string_view path);

// Refuses a text file whose first bytes show such a format, or compression that its name does not.
inline constexpr size_t kFormatMarkSize = 16;
absl::Status CheckFormatByContent(std::string_view path, std::string_view first_bytes);

}  // namespace millrace
