// The cluster's figures for Prometheus.
#pragma once

#include <string>

#include "proto/status.pb.h"

namespace millrace {

// In the text exposition format. Anyone may read it, so it names no job and no worker.
std::string FormatMetrics(const pb::ClusterStatus& cluster);

}  // namespace millrace
