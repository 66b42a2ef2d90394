#include "common/counters.h"
#include "common/limits.h"
#include "master/report/task_report.h"
#include "tests/unit/master/story.h"

namespace millrace {
namespace {

using Reports = Story;

TEST_F(Reports, ShowProgressAndTaskTimes) {
  Join("a");
  Submit("j", 4, 0);
  for (const int map : {0, 1, 2}) {
    Pass(1000 * (map + 1));
    End(fmt::format("j m{} on a", map));
  }
  ReportProgress("j m3 on a", 0.2);
  const pb::JobStatus status = Status("j");
  EXPECT_FLOAT_EQ(status.fraction(), 0.8);
  EXPECT_NEAR(status.remaining_ms(), 1500, 1);
  EXPECT_EQ(status.stages(0).task_ms().min(), 1000U);
  EXPECT_EQ(status.stages(0).task_ms().median(), 2000U);
  EXPECT_EQ(status.stages(0).task_ms().max(), 3000U);
}

TEST_F(Reports, ExpectLittleOfReducersThatAreSentLittle) {
  Join("a");
  Submit("j", 2, 1);
  Pass(2000);
  pb::TaskResult result;
  (*result.mutable_counters())[counters::kMapInputBytes] = 1'000'000;
  (*result.mutable_counters())[counters::kMapOutputBytes] = 10;
  End("j m0 on a", result);
  EXPECT_NEAR(Status("j").remaining_ms(), 2000, 200);
}

TEST_F(Reports, NameTheSkewedPartitionAndItsKey) {
  Join("a");
  Submit("j", 1, 3);
  End("j m0 on a");
  for (const int reducer : {0, 1, 2}) {
    pb::TaskResult result;
    (*result.mutable_counters())[counters::kReduceInputBytes] = reducer == 1 ? 900 : 10;
    result.set_hottest_key(std::to_string(reducer));
    End(fmt::format("j r{} on a", reducer), result);
  }
  EXPECT_THAT(Status("j").partition_bytes(), testing::ElementsAre(10, 900, 10));
  EXPECT_EQ(Status("j").symptoms().skew().hottest_key(), "1");
  EXPECT_EQ(Status("j").symptoms().skew().median_bytes(), 10U);
}

TEST_F(Reports, NameASlowWorkerBeforeItHasFinishedAnything) {
  Join("fast");
  Join("slow");
  Submit("j", 2, 0);
  Pass(1000);
  End("j m0 on fast");
  ReportProgress("j m1 on slow", 0.1);
  EXPECT_EQ(Status("j").symptoms().slow_worker().name(), "slow");
  EXPECT_FLOAT_EQ(Status("j").symptoms().slow_worker().slowdown(), 10);
}

TEST_F(Reports, FilterAndPageTasks) {
  Join("a");
  Submit("j", 60, 1);
  End("j m0 on a");
  Pass(500);
  Crash("j m1 on a");
  const Job& job = *scheduler_->FindJob("j");
  pb::TaskQuery query;
  query.set_offset(50);
  EXPECT_EQ(ReportTasks(job, query, now_).total(), 61U);
  EXPECT_EQ(ReportTasks(job, query, now_).tasks_size(), 11);
  query.set_offset(0);
  for (const auto filter :
       {pb::TaskQuery::TROUBLED, pb::TaskQuery::RUNNING, pb::TaskQuery::SLOWEST}) {
    query.set_filter(filter);
    EXPECT_EQ(ReportTasks(job, query, now_).tasks(0).index(), 1U);
  }
}

TEST_F(Reports, StaySmallForAHugeChattyJob) {
  constexpr int kMaps = 10'000;
  Join("a");
  Submit("j", kMaps, 0);
  const std::string log(limits::kLogTailSize, 'x');
  for (int map = 0; map < kMaps - 1; ++map, ++now_) End(fmt::format("j m{} on a", map), {}, log);
  Crash(Running().front(), pb::Failure::FATAL);

  const Job& job = *scheduler_->FindJob("j");
  const pb::Timeline timeline = ReportTimeline(job, now_);
  int attempts = 0;
  for (const auto& bar : timeline.lanes(0).bars()) attempts += bar.count();
  EXPECT_EQ(attempts, kMaps);
  EXPECT_LE(timeline.lanes(0).bars_size(), 4000);
  const pb::LogList logs = ReportLogs(job, {});
  EXPECT_LT(logs.ByteSizeLong(), 5U << 20);
  EXPECT_EQ(logs.logs_size() + static_cast<int>(logs.dropped()), kMaps);
  EXPECT_EQ(logs.logs().rbegin()->tail(), "last words");
}

}  // namespace
}  // namespace millrace
