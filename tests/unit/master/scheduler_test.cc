#include "common/counters.h"
#include "tests/unit/master/story.h"

namespace millrace {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Jobs = Story;
using Sharing = Story;
using Failures = Story;
using Workers = Story;
using Shuffle = Story;
using Stragglers = Story;
using Restarts = Story;

pb::TaskResult Digest(uint64_t digest) {
  pb::TaskResult result;
  result.set_digest(digest);
  (*result.mutable_counters())["records"] = digest;
  return result;
}

pb::TaskResult Skipped(const std::vector<std::string>& records) {
  pb::TaskResult result;
  result.mutable_bad_records()->Add(records.begin(), records.end());
  return result;
}

std::vector<std::string> Files(const Chore& commit) {
  std::vector<std::string> names;
  names.reserve(commit.receipts.size());
  for (const pb::Receipt& receipt : commit.receipts) names.push_back(receipt.name());
  return names;
}

TEST_F(Jobs, ReducersStartWhenAllMapsAreDoneAndThenTheJobCommits) {
  Join("a");
  Join("b");
  Submit("j", 2, 1);
  End("j m0 on a");
  EXPECT_THAT(Running(), ElementsAre("j m1 on b"));
  End("j m1 on b");
  End("j r0 on a");
  EXPECT_EQ(Status("j").state(), pb::JobStatus::SUCCEEDED);
  EXPECT_THAT(Files(chores_.back()), ElementsAre("j m0 on a", "j m1 on b", "j r0 on a"));
  EXPECT_THAT(Told("b", pb::Command::kForgetJob), SizeIs(1));
}

TEST_F(Jobs, WhatTasksShareIsSentOnce) {
  Join("a");
  Submit("j", 5, 5);
  EndAll();
  EXPECT_THAT(Told("a", pb::Command::kAssign), SizeIs(10));
  EXPECT_THAT(Told("a", pb::Command::kOpenJob), SizeIs(1));
  EXPECT_THAT(Told("a", pb::Command::kLocateMaps), SizeIs(1));
}

TEST_F(Jobs, SamplingComesFirstAndItsCountersAreLeftOut) {
  Join("a", 4);
  auto plan = PlanOf(2, 2);
  plan.set_sampled(true);
  Submit("j", plan);
  EXPECT_THAT(Running(), ElementsAre("j s0 on a"));
  pb::TaskResult sample = Digest(7);
  sample.add_splitters()->set_key("k");
  End("j s0 on a", sample);
  EXPECT_EQ(Told("a", pb::Command::kOpenJob).back().open_job().common().splitters(0).key(), "k");
  EXPECT_THAT(Status("j").counters(), IsEmpty());
}

TEST_F(Jobs, OneWaitsForAWorkerAndSaysSo) {
  Submit("j", 1, 0);
  EXPECT_THAT(Status("j").diagnosis(), HasSubstr("no workers"));
  Join("a");
  EXPECT_THAT(Running(), ElementsAre("j m0 on a"));
}

TEST_F(Jobs, AnUnknownOneIsRefusedWithTheList) {
  Join("a");
  auto plan = PlanOf(1, 0);
  plan.mutable_spec()->set_job("misspelt");
  Submit("j", plan);
  EXPECT_TRUE(Status("j").failure().refused());
  EXPECT_THAT(Status("j").failure().message(),
              AllOf(HasSubstr("misspelt"), HasSubstr("are installed")));
}

TEST_F(Jobs, TwoCannotShareAnOutput) {
  Submit("j", 1, 0);
  pb::Change::Submitted rival;
  rival.mutable_spec()->set_output("/j");
  EXPECT_THAT(Message(scheduler_->Submit("k", rival, now_)), HasSubstr("another job, j,"));
  EXPECT_EQ(scheduler_->Submit("j", rival, now_), absl::OkStatus());
  EXPECT_THAT(scheduler_->Jobs(), SizeIs(1));
}

TEST_F(Jobs, AKilledOneStopsItsAttemptsAndAborts) {
  Join("a");
  Submit("j", 2, 1);
  scheduler_->Kill("j", now_);
  Perform();
  EXPECT_THAT(Running(), IsEmpty());
  EXPECT_EQ(chores_.back().kind, Chore::Kind::kAbort);
  EXPECT_EQ(Status("j").state(), pb::JobStatus::KILLED);
}

TEST_F(Jobs, AFailedCommitIsAborted) {
  Join("a");
  commit_outcome_ = Invalid("it is in the way");
  Submit("j", 1, 0);
  EndAll();
  EXPECT_EQ(chores_.back().kind, Chore::Kind::kAbort);
  EXPECT_EQ(Status("j").failure().message(), "it is in the way");
}

TEST_F(Jobs, BadRecordsAreListedInInputOrder) {
  Join("a", 2);
  auto plan = PlanOf(2, 0);
  plan.mutable_spec()->mutable_settings()->set_skip_bad_records(3);
  Submit("j", plan);
  End("j m1 on a", Skipped({"f:9"}));
  End("j m0 on a", Skipped({"f:1", "f:2"}));
  EXPECT_THAT(chores_[1].bad_records, ElementsAre("f:1", "f:2", "f:9"));
  EXPECT_EQ(Files(chores_[2]).back(), "bad");
}

TEST_F(Jobs, TheLimitOnBadRecordsIsForTheWholeJob) {
  Join("a", 2);
  auto plan = PlanOf(2, 0);
  plan.mutable_spec()->mutable_settings()->set_skip_bad_records(2);
  Submit("j", plan);
  End("j m0 on a", Skipped({"f:1"}));
  End("j m1 on a", Skipped({"f:8", "f:9"}));
  EXPECT_THAT(Status("j").failure().message(), AllOf(HasSubstr("f:9"), HasSubstr("--skip-bad")));
}

TEST_F(Jobs, TheLimitOnCountersIsForTheWholeJob) {
  Join("a");
  Submit("j", 2, 0);
  for (const std::string map : {"m0", "m1"}) {
    pb::TaskResult result;
    for (int i = 0; i < counters::kMaxJobCounters; ++i) {
      (*result.mutable_counters())[fmt::format("job/{}{}", map, i)] = 1;
    }
    End("j " + map + " on a", result);
  }
  EXPECT_THAT(Status("j").failure().message(), HasSubstr("more than 1000 counters"));
}

TEST_F(Sharing, ASmallJobWaitsForOneTaskAtMost) {
  Join("a");
  Submit("large", 100, 1);
  Submit("small", 1, 1);
  Pass(1000);
  End("large m0 on a");
  End("small m0 on a");
  End("small r0 on a");
  EXPECT_EQ(Status("small").state(), pb::JobStatus::SUCCEEDED);
}

TEST_F(Sharing, LargeJobsHalveTheSlots) {
  Submit("j", 100, 1);
  Submit("k", 100, 1);
  Join("a", 2);
  Join("b", 2);
  EXPECT_EQ(Status("j").stages(0).running(), 2U);
  EXPECT_EQ(Status("k").stages(0).running(), 2U);
}

TEST_F(Sharing, AMapGoesToAHostThatStoresItsInput) {
  Join("a");
  Join("b");
  auto plan = PlanOf(3, 0);
  plan.mutable_splits(1)->add_hosts("b");
  plan.mutable_splits(2)->add_hosts("A.example.org");
  Submit("j", plan);
  EXPECT_THAT(Running(), ElementsAre("j m1 on b", "j m2 on a"));
}

TEST_F(Failures, ARetryWaitsForAnotherWorker) {
  Join("a");
  Join("b");
  Submit("j", 2, 0);
  Crash("j m0 on a");
  EXPECT_THAT(Running(), ElementsAre("j m1 on b"));
  End("j m1 on b");
  EXPECT_THAT(Running(), ElementsAre("j m0 on b"));
}

TEST_F(Failures, TheLastAttemptFailsTheJobWithItsLog) {
  Join("a");
  Submit("j", 1, 1);
  for (int i = 0; i < 3; ++i) Crash("j m0 on a");
  const pb::JobFailure failure = Status("j").failure();
  EXPECT_EQ(failure.message(), "map 0 failed 3 times, last on a: it broke");
  EXPECT_EQ(failure.log_tail(), "last words");
  EXPECT_EQ(failure.attempt().number(), 2U);
  EXPECT_THAT(failure.pieces(), SizeIs(1));
}

TEST_F(Failures, AFatalOneIsNotRetried) {
  Join("a");
  Submit("j", 1, 1);
  Crash("j m0 on a", pb::Failure::FATAL);
  EXPECT_EQ(Status("j").failure().message(), "it broke");
}

TEST_F(Failures, AWorkerThatFailsWhatOthersCanRunIsSetAsideForAWhile) {
  Join("bad");
  Join("good");
  Submit("j", 4, 0);
  for (const std::string map : {"m0", "m2", "m3"}) Crash("j " + map + " on bad");
  EXPECT_EQ(WorkerStatus("bad").state(), pb::WorkerStatus::ACTIVE);
  EndAll();
  EXPECT_EQ(WorkerStatus("bad").state(), pb::WorkerStatus::SET_ASIDE);
  EXPECT_THAT(WorkerStatus("bad").reason(), HasSubstr("it broke"));
  Submit("k", 2, 0);
  EXPECT_THAT(Running(), ElementsAre("k m0 on good"));
  Pass(60'000);
  EXPECT_THAT(Running(), ElementsAre("k m0 on good", "k m1 on bad"));
}

TEST_F(Failures, AJobThatFailsEverywhereSetsNobodyAside) {
  Join("a", 4);
  Join("b", 4);
  Submit("j", 8, 0);
  while (!Running().empty()) Crash(Running().front());
  EXPECT_EQ(WorkerStatus("a").state(), pb::WorkerStatus::ACTIVE);
  EXPECT_EQ(WorkerStatus("b").state(), pb::WorkerStatus::ACTIVE);
}

TEST_F(Workers, ADeadOnesAttemptsAndOutputsAreRedone) {
  Join("a");
  Submit("j", 2, 1);
  End("j m0 on a", Digest(5));
  Join("b", 2);
  Die("a");
  EXPECT_THAT(Running(), ElementsAre("j m0 on b", "j m1 on b"));
  End("j m0 on b", Digest(5));
  EndAll();
  EXPECT_EQ(Status("j").counters().at("records"), 5);
}

TEST_F(Workers, OutputsThatNobodyNeedsAreNotRedone) {
  Join("a");
  Join("b");
  Submit("j", 2, 1);
  End("j m0 on a");
  End("j m1 on b");
  Die("b");
  Join("c");
  End("j r0 on a");
  EXPECT_EQ(Status("j").stages(0).attempts(), 2U);
  EXPECT_EQ(Status("j").stages(0).done(), 2U);
}

TEST_F(Workers, DeathsCostNoAttemptsButATaskThatKillsThemAllEnds) {
  Submit("j", 1, 0);
  for (int i = 0; i < 20; ++i) {
    EXPECT_LE(Status("j").state(), pb::JobStatus::RUNNING);
    Join(std::to_string(i));
    Die(std::to_string(i));
  }
  EXPECT_THAT(Status("j").failure().message(), HasSubstr("map 0 was lost 20 times"));
}

TEST_F(Workers, AFrozenOneIsGivenUpAndCannotCommitStaleWork) {
  Join("a");
  Join("b");
  Submit("j", 1, 0);
  Freeze("a");
  Pass(7750);
  EXPECT_THAT(Running(), IsEmpty());
  Pass(250);
  EXPECT_THAT(Running(), ElementsAre("j m0 on b"));
  Join("a");
  End("j m0 on a");
  End("j m0 on b");
  EXPECT_THAT(Files(chores_.back()), ElementsAre("j m0 on b"));
}

TEST_F(Workers, NoneIsBlamedForTheMastersOwnFreeze) {
  Join("a");
  scheduler_->Tick(now_ += 60'000);
  EXPECT_EQ(WorkerStatus("a").state(), pb::WorkerStatus::ACTIVE);
}

TEST_F(Workers, ADrainedOneFinishesItsAttemptAndServesRunningReducers) {
  Join("a");
  Join("b");
  Submit("j", 2, 2);
  End("j m0 on a");
  End("j m1 on b");
  ASSERT_EQ(scheduler_->Drain("a", now_), absl::OkStatus());
  End("j r0 on a");
  EXPECT_EQ(WorkerStatus("a").state(), pb::WorkerStatus::DRAINING);
  End("j r1 on b");
  EXPECT_THAT(Told("a", pb::Command::kDismiss), SizeIs(1));
  EXPECT_EQ(WorkerStatus("a").state(), pb::WorkerStatus::LEFT);
  EXPECT_TRUE(absl::IsNotFound(scheduler_->Drain("a", now_)));
}

TEST_F(Shuffle, AnUnreadableOutputIsRedoneOnceHoweverManyReportIt) {
  Join("a");
  Join("b");
  Submit("j", 1, 2);
  End("j m0 on a");
  MissMap("j r1 on b", 0);
  End("j m0 on b");
  MissMap("j r0 on a", 0);
  EXPECT_THAT(Running(), ElementsAre("j r0 on a", "j r1 on b"));
  EXPECT_THAT(Told("a", pb::Command::kLocateMaps).back().locate_maps().locations().urls(),
              ElementsAre("http://b"));
  EXPECT_EQ(Status("j").stages(1).failed_attempts(), 0U);
}

TEST_F(Shuffle, AChangedOutputStartsEveryReducerAgain) {
  Join("a", 3);
  Submit("j", 1, 3);
  End("j m0 on a", Digest(1));
  End("j r0 on a");
  MissMap("j r1 on a", 0);
  End("j m0 on a", Digest(2));
  Crash("j r2 on a");  // It was killed.
  EXPECT_THAT(Running(), ElementsAre("j r0 on a", "j r1 on a", "j r2 on a"));
  EXPECT_EQ(Status("j").counters().at("records"), 2);
  EXPECT_EQ(Status("j").stages(1).failed_attempts(), 0U);
}

TEST_F(Shuffle, ReducersStartAgainOnlySoOften) {
  Join("a");
  Submit("j", 1, 2);
  for (int digest = 0; digest <= 10; ++digest) {
    End("j m0 on a", Digest(digest));
    End("j r0 on a");
    MissMap("j r1 on a", 0);
  }
  End("j m0 on a", Digest(99));
  EXPECT_THAT(Status("j").failure().message(), HasSubstr("different output"));
}

TEST_F(Shuffle, AnOutputThatIsNeverReadableEndsTheJob) {
  Join("a");
  Submit("j", 1, 1);
  for (int i = 0; i < 20; ++i) {
    End("j m0 on a");
    MissMap("j r0 on a", 0);
  }
  EXPECT_THAT(Status("j").failure().message(), HasSubstr("could not read its output: no answer"));
}

TEST_F(Stragglers, TheOneExpectedToFinishLastIsBackedUpAndTheLoserKilled) {
  for (const char* worker : {"a", "b", "c"}) Join(worker);
  Submit("j", 3, 0);
  Pass(1000);
  End("j m0 on a");
  ReportProgress("j m1 on b", 0.3);
  ReportProgress("j m2 on c", 0.1);
  Pass(1000);
  EXPECT_THAT(Running(), ElementsAre("j m1 on b", "j m2 on a", "j m2 on c"));
  End("j m2 on a");
  EXPECT_THAT(Running(), ElementsAre("j m1 on b"));
}

TEST_F(Stragglers, OneThatStandsStillNearItsEndIsBackedUp) {
  Join("a");
  Join("b");
  Submit("j", 2, 0);
  ReportProgress("j m1 on b", 0.9);
  Pass(1000);
  End("j m0 on a");
  Pass(1500);
  EXPECT_THAT(Running(), ElementsAre("j m1 on a", "j m1 on b"));
}

TEST_F(Stragglers, NeitherALittleSlowNorALargerSplitIsOne) {
  for (const char* worker : {"a", "b", "c"}) Join(worker);
  auto plan = PlanOf(3, 0);
  plan.mutable_splits(2)->mutable_pieces(0)->set_length(1000);
  Submit("j", plan);
  Pass(10'000);
  ReportProgress("j m1 on b", 0.6);
  ReportProgress("j m2 on c", 0.1);
  End("j m0 on a");
  Pass(5000);
  EXPECT_THAT(Running(), ElementsAre("j m1 on b", "j m2 on c"));
}

TEST_F(Stragglers, BackupsCanBeTurnedOff) {
  Join("a");
  Join("b");
  auto plan = PlanOf(2, 0);
  plan.mutable_spec()->set_no_backups(true);
  Submit("j", plan);
  End("j m0 on a");
  Pass(60'000);
  EXPECT_THAT(Running(), ElementsAre("j m1 on b"));
}

TEST_F(Restarts, FinishedAndRunningWorkIsKept) {
  Join("a");
  Submit("j", 2, 1);
  End("j m0 on a");
  RestartMaster();
  Join("a");
  EndAll();
  EXPECT_EQ(Status("j").state(), pb::JobStatus::SUCCEEDED);
  EXPECT_THAT(Told("a", pb::Command::kAssign), SizeIs(3));
}

TEST_F(Restarts, AWorkerThatDoesNotComeBackIsGivenUp) {
  Join("a");
  Submit("j", 2, 1);
  End("j m0 on a");
  Freeze("a");
  RestartMaster();
  Join("b", 2);
  EXPECT_THAT(Running(), IsEmpty());
  Pass(8000);
  EXPECT_THAT(Running(), ElementsAre("j m0 on b", "j m1 on b"));
}

}  // namespace
}  // namespace millrace
