#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "common/counters.h"
#include "tests/support/status.h"
#include "tests/unit/engine/job_run.h"
#include "worker/shuffle/fetch.h"

namespace millrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::string Repeat(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

std::string RandomLines(size_t count) {
  std::mt19937_64 random(count);
  std::string text;
  for (size_t i = 0; i < count; ++i) text += fmt::format("{:016x}\n", random());
  return text;
}

TEST(TotalOrder, BalancesRandomSortedAndEqualKeys) {
  std::string ascending;
  for (int i = 0; i < 100'000; ++i) ascending += fmt::format("{:016}\n", i);
  for (const std::string& text :
       {RandomLines(100'000), ascending, Repeat("the same old key\n", 100'000)}) {
    JobRun job("sort");
    job.base().set_reducers(5);
    job.AddInput("in", text, text.size() / 2);
    for (const std::string& part : job.Run()) {
      EXPECT_NEAR(part.size(), text.size() / 5.0, text.size() / 40.0) << text.substr(0, 16);
    }
  }
}

TEST(Engine, TakesRecordsLargerThanItsMemory) {
  const std::string large(3 << 20, 'x');
  JobRun job("sort");
  job.base().mutable_settings()->set_memory(1 << 20);
  job.base().set_reducers(2);
  job.AddInput("in", "y\n" + large + "b\n" + large + "a\nw\n", 1 << 20);
  const std::vector<std::string> parts = job.Run();
  EXPECT_TRUE(parts[0] + parts[1] == "w\n" + large + "a\n" + large + "b\ny\n");
}

TEST(Engine, GivesARedoneMapTheSameDigest) {
  const auto digest = [](const std::string& text) {
    JobRun job("wordcount");
    job.base().set_reducers(3);
    job.AddInput("in", text);
    job.RunMaps();
    return job.results().back().digest();
  };
  EXPECT_EQ(digest(RandomLines(5000)), digest(RandomLines(5000)));
  EXPECT_NE(digest(RandomLines(5000)), digest(RandomLines(5000) + "one more"));
}

TEST(Engine, CountsRecordsBeforeAndAfterCombining) {
  JobRun job("wordcount");
  job.AddInput("in", Repeat("to be or not to be\n", 100));
  job.Run();
  EXPECT_EQ(job.Counter(counters::kMapOutputRecords), 600);
  EXPECT_EQ(job.Counter(counters::kReduceInputRecords), 4);
  EXPECT_EQ(job.Counter(counters::kOutputRecords), 4);
}

TEST(Engine, NamesTheHottestKey) {
  JobRun job("collect");
  job.AddInput("in", "a 1\nhot 2\nhot 3\nz 4\nhot 5\n");
  job.Run();
  EXPECT_EQ(job.results().back().hottest_key(), "hot");
  EXPECT_EQ(job.results().back().hottest_key_records(), 3);
}

TEST(Engine, WritesFromMapsWhenThereAreNoReducers) {
  JobRun job("wordcount");
  job.base().set_reducers(0);
  job.AddInput("in", "b a b\n\n", 6);
  job.RunMaps();
  EXPECT_THAT(job.Output(),
              ElementsAre(Pair("part-m-00000", "b\t1\na\t1\nb\t1\n"), Pair("part-m-00001", "")));
}

TEST(Engine, GivesEachAttemptFreshGlobals) {
  JobRun job("moody");
  job.AddInput("in", "1\n2\n", 2);
  EXPECT_THAT(job.Run(), ElementsAre("attempt 1\nattempt 1\n"));
  EXPECT_FALSE(job.results().front().spent());
}

TEST(Engine, KeepsCountersAndNamedOutputs) {
  JobRun job("moody");
  job.AddInput("in", "count x\nname odd\ncount x\n");
  job.RunMaps();
  EXPECT_EQ(job.Counter("job/x"), 2);
  EXPECT_THAT(job.Output(), ElementsAre(Pair("odd-m-00000", "8\n")));
}

TEST(Engine, ReportsFaultsWithTheirRecord) {
  struct Case {
    std::string last_line;
    pb::Failure::Kind kind;
    std::string says;
  };
  for (const Case& fault : std::vector<Case>{
           {"reject", pb::Failure::FATAL, "in:6: told to reject: reject\nThat is more"},
           {"refuse", pb::Failure::FATAL, "in:6: try --something: refuse"},
           {"throw", pb::Failure::RETRY, "in:6: throw"},
           {"name ../up", pb::Failure::FATAL, "cannot name an output"},
           {"count " + std::string(300, 'n'), pb::Failure::FATAL, "longer than 256"}}) {
    JobRun job("moody");
    job.base().mutable_settings()->set_skip_bad_records(1);
    job.AddInput("in", Repeat(std::string(199, '.') + "\n", 4) + "reject\n" + fault.last_line, 400);
    const pb::Failure failure = job.RunMaps();
    EXPECT_EQ(failure.kind(), fault.kind);
    EXPECT_THAT(failure.message(), HasSubstr(fault.says));
    EXPECT_THAT(job.results().back().bad_records(), ElementsAre(HasSubstr("in:5: told to reject")));
    EXPECT_FALSE(std::filesystem::exists(job.MapFile(2)));
  }
}

TEST(Engine, RefusesAPartitionOutOfRange) {
  JobRun job("moody");
  job.base().set_reducers(2);
  (*job.base().mutable_settings()->mutable_params())["partition"] = "-1";
  job.AddInput("in", "emit k\n");
  EXPECT_THAT(job.RunMaps().message(), HasSubstr("returned -1, but it must return 0 to 1"));
}

TEST(Shuffle, WorksOverHttps) {
  JobRun job("wordcount", /*tls=*/true);
  job.AddInput("in", "a b\nb c\n", 4);
  EXPECT_THAT(job.Run(), ElementsAre("a\t1\nb\t2\nc\t1\n"));
  EXPECT_GT(job.Counter(counters::kShuffleHttpBytes), 0);
}

// Reducer 0 reads map 0 from its own disk, and map 1 over HTTP.
TEST(Shuffle, NoticesDamageAnywhereInAMapFile) {
  for (const uint32_t map : {0, 1}) {
    JobRun job("sort");
    job.AddInput("in", "one\ntwo\nsix\nten\n", 8);
    job.RunMaps();
    const std::string sound = Must(ReadFile(job.MapFile(map)));
    for (size_t at = 0; at < sound.size(); ++at) {
      std::string flipped = sound;
      flipped[at] ^= 4;
      for (const std::string& damaged : {flipped, sound.substr(0, at)}) {
        std::ofstream(job.MapFile(map)) << damaged;
        const pb::Failure failure = job.RunReducers();
        ASSERT_EQ(failure.kind(), pb::Failure::MAP_LOST) << "byte " << at << failure.message();
        ASSERT_THAT(failure.lost_maps(), ElementsAre(map));
      }
    }
  }
}

TEST(Shuffle, LosesAllOfADeadServersMaps) {
  JobRun job("sort");
  job.AddInput("in", "a\nb\nc\nd\n", 2);
  job.RunMaps();
  job.StopServer(1);
  EXPECT_THAT(job.RunReducers().lost_maps(), ElementsAre(1, 3));
}

TEST(Shuffle, ServesNothingWithoutTheToken) {
  JobRun job("sort");
  job.AddInput("in", "a\nb\n", 2);
  job.RunMaps();
  for (const char* token : {"", "guess"}) {
    job.base().set_shuffle_token(token);
    EXPECT_THAT(job.RunReducers().message(), HasSubstr("403"));
  }
}

TEST(Shuffle, CompressesOnceALinkProvesSlow) {
  struct Collector : FetchSink {
    absl::Status Begin(uint32_t /*map*/, IndexRow /*row*/) override { return absl::OkStatus(); }
    absl::Status Append(uint32_t /*map*/, std::string_view bytes) override {
      all += bytes;
      return absl::OkStatus();
    }
    std::string all;
  };
  const std::string half = RandomLines(50'000) + Repeat(std::string(999, 'z') + "\n", 9000);
  JobRun job("sort");
  job.AddInput("in", half + half, half.size());
  job.RunMaps();

  Fetcher fetcher(/*slow_link=*/1e18);
  Collector plain;
  Collector packed;
  const uint64_t plain_bytes = fetcher.Fetch(job.ReduceTask(0), plain).wire_bytes;
  const uint64_t packed_bytes = fetcher.Fetch(job.ReduceTask(0), packed).wire_bytes;
  EXPECT_GT(plain_bytes, half.size());
  EXPECT_LT(packed_bytes, plain_bytes * 2 / 3);
  EXPECT_TRUE(plain.all == packed.all);
}

}  // namespace
}  // namespace millrace
