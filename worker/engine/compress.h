// Compressing the output.
#pragma once

#include <memory>
#include <string_view>

#include "common/storage/storage.h"
#include "proto/job.pb.h"

namespace millrace {

// ".gz", ".zst", or nothing.
std::string_view FileEnding(pb::TaskSettings::Compression compression);

// A writer that compresses into `file`.
std::unique_ptr<Writer> Compress(std::unique_ptr<Writer> file,
                                 pb::TaskSettings::Compression compression);

}  // namespace millrace
