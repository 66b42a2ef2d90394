#include "master/web/diagnosis.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include "master/web/debug_command.h"

namespace millrace {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// A healthy running job, changed by `fields`.
pb::JobStatus Job(const std::string& fields) {
  pb::JobStatus job;
  EXPECT_TRUE(google::protobuf::TextFormat::MergeFromString(
      R"(job: "sort" state: RUNNING now_ms: 100000 input_bytes: 100000000
         symptoms { live_workers: 2 usable_slots: 4 }
         spec { job: "sort" settings { memory: 16777216 } })" +
          fields,
      &job));
  return job;
}

std::string Sentence(const std::string& fields) { return Diagnose(Job(fields)); }

TEST(Diagnosis, IsSilentOnAHealthyJob) {
  EXPECT_EQ(Sentence(""), "");
  EXPECT_EQ(Sentence("state: WAITING"), "");
  EXPECT_EQ(Sentence("state: SUCCEEDED symptoms { live_workers: 0 usable_slots: 0 }"), "");
}

TEST(Diagnosis, GivesAFailureOnOneSafeLine) {
  EXPECT_EQ(Sentence(R"(state: FAILED failure { message: "in:3: not a number:\n  a \033[2J\nmore" }
                        symptoms { lost_workers: "w1" })"),
            R"(The job failed: in:3: not a number (a \x1b[2J).)");
  EXPECT_THAT(Sentence("state: KILLED"), HasSubstr("killed"));
}

TEST(Diagnosis, SaysWhyAJobWaits) {
  EXPECT_THAT(Sentence("symptoms { live_workers: 0 usable_slots: 0 }"), HasSubstr("no workers"));
  EXPECT_THAT(Sentence("symptoms { usable_slots: 0 }"), HasSubstr("lacks the job 'sort'"));
  EXPECT_THAT(Sentence("symptoms { usable_slots: 0 set_aside_workers: 'w1' }"),
              HasSubstr("set aside worker w1"));
  EXPECT_THAT(Sentence("state: WAITING symptoms { other_jobs: 2 }"), HasSubstr("2 other jobs"));
}

TEST(Diagnosis, ReportsWorkDoneTwice) {
  EXPECT_EQ(Sentence("symptoms { lost_workers: ['a', 'b'] }"),
            "The job lost workers a, b, whose tasks are being run again.");
  EXPECT_EQ(Sentence(R"(state: SUCCEEDED symptoms {
                          last_failed_attempt { stage: MAP index: 7 worker: "a" error: "Oops." } })"),
            "An attempt at map 7 failed on a: Oops.");
  EXPECT_THAT(Sentence("symptoms { reduce_restarts: 1 }"), HasSubstr("different output"));
}

TEST(Diagnosis, NamesASkewedPartitionAndItsKey) {
  const std::string skew = "symptoms { skew { partition: 3 records: 100 hottest_key: 'the' ";
  EXPECT_EQ(Sentence(skew + "bytes: 104857600 median_bytes: 1048576 hottest_key_records: 90 } }"),
            "Partition 3 is skewed, with 100 MiB against a median of 1.0 MiB: the key \"the\" has "
            "90% of its records, so combine or split that key.");
  EXPECT_THAT(Sentence(skew + "bytes: 104857600 hottest_key_records: 1 } }"),
              HasSubstr("partitioner"));
  EXPECT_EQ(Sentence(skew + "bytes: 104857600 median_bytes: 80000000 } }"), "");
  EXPECT_EQ(Sentence(skew + "bytes: 1000 median_bytes: 1 } }"), "");
}

TEST(Diagnosis, NamesAFileThatHoldsTheJobUp) {
  EXPECT_THAT(Sentence("symptoms { largest_uncut_file { path: '/a.gz' file_size: 94371840 } }"),
              StartsWith("/a.gz (90 MiB) cannot be split"));
  EXPECT_EQ(Sentence("symptoms { largest_uncut_file { path: '/a.gz' file_size: 20000000 } }"), "");
}

TEST(Diagnosis, NamesStragglers) {
  const std::string maps = "stages { stage: MAP done: 9 task_ms { median: 1000 max: 9000 } }";
  EXPECT_THAT(Sentence(maps + "symptoms { slow_worker { name: 'w2' slowdown: 9 } }"),
              StartsWith("Worker w2 is straggling: its maps take 9.0 times as long"));
  EXPECT_EQ(Sentence(maps + "symptoms { slow_worker { name: 'w2' slowdown: 1.5 } }"), "");

  const std::string attempt = "symptoms { oldest_attempt { stage: MAP index: 4 worker: 'w1' ";
  EXPECT_EQ(Sentence(maps + attempt + "started_at_ms: 90000 } }"),
            "Map 4 is straggling: it has run for 10.0 s on w1, where the median task took 1.0 s.");
  EXPECT_EQ(Sentence(maps + attempt + "started_at_ms: 98000 } }"), "");
}

TEST(Diagnosis, ReportsOnlyHeavySpilling) {
  const std::string spilled = "counters { key: 'spilled_bytes' value: 104857600 }";
  EXPECT_THAT(Sentence(spilled), StartsWith("Tasks spilled 100 MiB to disk because their 16 MiB"));
  EXPECT_EQ(Sentence(spilled + "counters { key: 'map_output_bytes' value: 9000000000 }"), "");
}

TEST(Diagnosis, ReportsManyTinyMaps) {
  const std::string maps = "stages { stage: MAP tasks: 102400 done: 5000 task_ms { p95: ";
  EXPECT_THAT(Sentence(maps + "3 } }"), StartsWith("The job has 102,400 maps of about 976 B"));
  EXPECT_EQ(Sentence(maps + "300 } }"), "");
}

TEST(DebugCommand, ReadsOnlyTheFailedMapsFiles) {
  EXPECT_EQ(DebugCommand(Job(R"(spec { inputs { path: "/in" } output: "/out" overwrite: true }
                                failure { pieces { path: "/in/b" } })")),
            "mr-submit sort --debug --input /in/b");
}

TEST(DebugCommand, QuotesUsersText) {
  EXPECT_EQ(DebugCommand(Job(R"(spec {
              plugin_origin: "/my jobs/a.cc" reducers: 4 inputs { path: "/in/*" tag: "left" }
              side_files { name: "d" origin: "/d\377\n" }
              settings { params { key: "p" value: "it's $HOME" } input { separator: "\t" } } })")),
            R"(mr-submit '/my jobs/a.cc' --debug --input 'left=/in/*' --separator '\t' )"
            R"(--param 'p=it'\''s $HOME' --file $'d=/d\377\n' --reducers 4)");
}

}  // namespace
}  // namespace millrace
