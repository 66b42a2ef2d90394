// From Hadoop Streaming's flags to an ordinary job.
#pragma once

#include <string>

#include "client/streaming/flags.h"
#include "client/submission.h"
#include "common/storage/hdfs/configuration.h"
#include "jobs/streaming/settings.h"

namespace millrace::streaming {

inline constexpr char kJobName[] = "streaming";

// Fills in `request`, where Millrace's own options have not already spoken. `default_fs` is where
// bare paths lie, and becomes fs.defaultFS if that is set.
absl::Status Translate(const HadoopFlags& flags, const HadoopConfiguration& site,
                       std::string& default_fs, JobRequest& request);

// The URL that fs.defaultFS gives, or else `fallback`.
std::string DefaultFileSystem(const Properties& properties, const std::string& fallback);

}  // namespace millrace::streaming
