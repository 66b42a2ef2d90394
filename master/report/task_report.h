// A job's tasks and attempts, as users are shown them. No answer grows with the job past a page.
#pragma once

#include "master/scheduler/job.h"

namespace millrace {

// The rows that a query's `limit` asks for.
uint32_t PageSize(uint32_t limit);

pb::AttemptStatus ReportAttempt(const Job& job, const Attempt& attempt);
pb::TaskStatus ReportTask(const Job& job, TaskId id);
pb::TaskList ReportTasks(const Job& job, const pb::TaskQuery& query, Millis now);
pb::Timeline ReportTimeline(const Job& job, Millis now);
pb::LogList ReportLogs(const Job& job, const pb::LogQuery& query);

}  // namespace millrace
