// Hadoop's properties on the client: where they come from, and which ones Millrace lacks.
#pragma once

#include <string>
#include <vector>

#include "client/streaming/flags.h"
#include "common/storage/hdfs/configuration.h"
#include "jobs/streaming/settings.h"

namespace millrace::streaming {

// Lays -conf files, -D and then the other flags over `site`. The result has each under its present
// name, with its ${references} replaced.
absl::StatusOr<Properties> GatherProperties(const HadoopConfiguration& site,
                                            const HadoopFlags& flags);

// Refuses a property that would change the job's results in a way that Millrace cannot.
absl::Status RefuseWhatIsLacking(const Properties& properties);

// Hadoop's own properties that nothing has asked for, and that do not come from `site`.
std::vector<std::string> IgnoredProperties(const Properties& properties,
                                           const HadoopConfiguration& site);

// What tasks are told: each by its old name too, but none that may hold a store's secrets.
Assignments PropertiesForTasks(const Properties& properties);

}  // namespace millrace::streaming
