// The scheduler's state, as users are shown it.
#pragma once

#include "master/scheduler/scheduler.h"

namespace millrace {

// All but the page's address. It takes time in proportion to the job's attempts.
pb::JobStatus ReportJob(const Scheduler& scheduler, const Job& job, Millis now);

// Only the fields that lists of jobs carry.
pb::JobStatus InBrief(pb::JobStatus status);

// All but the master's version and start.
pb::ClusterStatus ReportCluster(const Scheduler& scheduler, Millis now);

}  // namespace millrace
