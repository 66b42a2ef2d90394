// The commit protocol on a file system, with a crash before every step that changes anything.
#include <glog/logging.h>
#include <gmock/gmock.h>

#include <limits>

#include "common/storage/local.h"
#include "tests/unit/storage/folder.h"

namespace millrace {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Files = TestFolder::Files;

// One master's life. Once its steps have run out it changes nothing more, as if it had been killed.
class MortalStorage : public LocalStorage {
 public:
  explicit MortalStorage(bool can_exchange = true) : can_exchange_(can_exchange) {}

  void DieAfter(int steps) { steps_left_ = steps; }
  bool dead() const { return steps_left_ < 0; }
  int syncs() const { return syncs_; }

  absl::Status Rename(const std::string& from, const std::string& to) override {
    RETURN_IF_ERROR(Step());
    return LocalStorage::Rename(from, to);
  }

  absl::Status MakeFolders(const std::string& path) override {
    RETURN_IF_ERROR(Step());
    return LocalStorage::MakeFolders(path);
  }

  absl::Status Remove(const std::string& path) override {
    for (const FileInfo& entry : List(path).value_or(std::vector<FileInfo>())) {
      RETURN_IF_ERROR(Remove(entry.path));
    }
    RETURN_IF_ERROR(Step());
    return LocalStorage::Remove(path);
  }

 private:
  absl::StatusOr<std::unique_ptr<Writer>> CreateStaged(const std::string& path, pb::Receipt receipt,
                                                       bool durable) override {
    RETURN_IF_ERROR(Step());
    syncs_ += durable ? 1 : 0;
    return LocalStorage::CreateStaged(path, std::move(receipt), /*durable=*/false);
  }

  absl::Status Exchange(const std::string& fresh, const std::string& old) override {
    RETURN_IF_ERROR(Step());
    return can_exchange_ ? LocalStorage::Exchange(fresh, old) : absl::UnimplementedError("");
  }

  absl::Status Sync(const std::string& /*folder*/) override {
    ++syncs_;
    return Step();
  }

  absl::Status Step() { return --steps_left_ < 0 ? absl::AbortedError("dead") : absl::OkStatus(); }

  const bool can_exchange_;
  int steps_left_ = std::numeric_limits<int>::max();
  int syncs_ = 0;
};

Files OldOutput() { return {{"_SUCCESS", ""}, {"part-r-00000", "old"}, {"part-r-00007", "old"}}; }
Files NewOutput() { return {{"_SUCCESS", ""}, {"part-r-00000", "zero"}, {"part-r-00001", "one"}}; }

Files UnderOut(const Files& files) {
  Files moved;
  for (const auto& [name, content] : files) moved["out/" + name] = content;
  return moved;
}

pb::JobSpec SpecFor(const std::string& output, bool overwrite = false) {
  pb::JobSpec spec;
  spec.set_output(output);
  spec.set_overwrite(overwrite);
  return spec;
}

pb::Receipt StageFile(Storage& storage, const pb::Staging& staging, uint64_t attempt,
                      const std::string& name, std::string_view content) {
  const auto writer = Must(storage.Stage(staging, attempt, name));
  EXPECT_OK(writer->Write(content));
  return Must(writer->Close());
}

std::vector<pb::Receipt> StageNewOutput(Storage& storage, const pb::Staging& staging) {
  StageFile(storage, staging, 1, "part-r-00000", "a loser");
  return {StageFile(storage, staging, 2, "part-r-00000", "zero"),
          StageFile(storage, staging, 3, "part-r-00001", "one")};
}

enum class Replacing : uint8_t { kNothing, kByExchange, kByTwoRenames };

class CrashTest : public testing::TestWithParam<Replacing> {
 protected:
  struct Wreck {
    TestFolder folder;
    pb::Staging staging;
    std::vector<pb::Receipt> receipts;
  };

  // Each crash while clearing up would log a warning.
  CrashTest() { FLAGS_minloglevel = google::GLOG_ERROR; }

  static bool Overwrites() { return GetParam() != Replacing::kNothing; }
  static bool CanExchange() { return GetParam() != Replacing::kByTwoRenames; }
  static Files Before() { return Overwrites() ? OldOutput() : Files(); }

  static void ExpectWholeOrAbsent(const Wreck& wreck) {
    const Files between = CanExchange() ? Before() : Files();
    EXPECT_THAT(wreck.folder.Read("out"), AnyOf(Before(), between, NewOutput()));
  }

  // Calls `recover` on what each possible crash in a commit leaves.
  static void ForEachCrash(const std::function<void(const Wreck&)>& recover) {
    int steps = 0;
    for (bool died = true; died; ++steps) {
      SCOPED_TRACE(steps);
      Wreck wreck;
      wreck.folder.Write(UnderOut(Before()));
      {
        MortalStorage master(CanExchange());
        wreck.staging =
            Must(master.Reserve("job", SpecFor(wreck.folder / "out", Overwrites()), nullptr));
        wreck.receipts = StageNewOutput(master, wreck.staging);
        master.DieAfter(steps);
        master.Commit(wreck.staging, wreck.receipts).IgnoreError();
        died = master.dead();
      }
      ExpectWholeOrAbsent(wreck);
      recover(wreck);
    }
    EXPECT_GT(steps, 8);
  }
};

TEST_P(CrashTest, RestartsFinishTheCommitThoughTheyCrashToo) {
  ForEachCrash([](const Wreck& wreck) {
    for (int steps = 0;; ++steps) {
      MortalStorage master(CanExchange());
      master.DieAfter(steps);
      ASSERT_OK(master.Reserve("job", {}, &wreck.staging).status());
      const absl::Status committed = master.Commit(wreck.staging, wreck.receipts);
      ExpectWholeOrAbsent(wreck);
      if (master.dead()) continue;
      EXPECT_OK(committed);
      break;
    }
    EXPECT_EQ(wreck.folder.Read(), UnderOut(NewOutput()));
  });
}

TEST_P(CrashTest, AbortLeavesOneWholeOutput) {
  ForEachCrash([](const Wreck& wreck) {
    const bool published = wreck.folder.Read("out") == NewOutput();
    EXPECT_OK(MortalStorage().Abort(wreck.staging));
    EXPECT_EQ(wreck.folder.Read(), UnderOut(published ? NewOutput() : Before()));
  });
}

TEST_P(CrashTest, TheNextJobClearsUpAndLosesNothing) {
  ForEachCrash([](const Wreck& wreck) {
    const bool published = wreck.folder.Read("out") == NewOutput();
    MortalStorage next;
    EXPECT_OK(next.Abort(Must(next.Reserve("next", SpecFor(wreck.folder / "out", true), nullptr))));
    EXPECT_EQ(wreck.folder.Read(), UnderOut(published ? NewOutput() : Before()));
  });
}

INSTANTIATE_TEST_SUITE_P(Commit, CrashTest,
                         testing::Values(Replacing::kNothing, Replacing::kByExchange,
                                         Replacing::kByTwoRenames));

class CommitTest : public testing::Test {
 protected:
  absl::StatusOr<pb::Staging> Reserve(bool overwrite = false) {
    return storage_.Reserve("job", SpecFor(folder_ / "out", overwrite), nullptr);
  }

  TestFolder folder_;
  LocalStorage storage_;
};

TEST_F(CommitTest, MakesParentsAndShowsNothingEarly) {
  const pb::Staging staging = Must(storage_.Reserve("job", SpecFor(folder_ / "a/b/out"), nullptr));
  const auto receipts = StageNewOutput(storage_, staging);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "a/b/out"));
  ASSERT_OK(storage_.Commit(staging, receipts));
  EXPECT_EQ(folder_.Read("a/b"), UnderOut(NewOutput()));
}

TEST_F(CommitTest, SyncsEachFileAndTwoFoldersOrNothingForScratch) {
  for (const bool scratch : {false, true}) {
    MortalStorage master;
    pb::JobSpec spec = SpecFor(folder_ / "out", true);
    spec.set_scratch_output(scratch);
    const pb::Staging staging = Must(master.Reserve("job", spec, nullptr));
    ASSERT_OK(master.Commit(staging, {StageFile(master, staging, 1, "part-r-00000", "x")}));
    EXPECT_EQ(master.syncs(), scratch ? 0 : 3);
  }
}

TEST_F(CommitTest, RefusesASecondJobByAnyNameUntilTheFirstEnds) {
  const pb::Staging first = Must(Reserve());
  std::filesystem::create_directory_symlink(folder_ / "", folder_ / "link");
  EXPECT_THAT(Message(Reserve(true).status()), HasSubstr("another job"));
  EXPECT_THAT(Message(LocalStorage().Reserve("b", SpecFor(folder_ / "link/out"), nullptr).status()),
              HasSubstr("another job"));
  ASSERT_OK(storage_.Abort(first));
  EXPECT_OK(Reserve().status());
}

TEST_F(CommitTest, AJobThatWasTakenOverFailsAndHarmsNothing) {
  const pb::Staging killed = Must(LocalStorage().Reserve("a", SpecFor(folder_ / "out"), nullptr));
  const auto stale = StageNewOutput(storage_, killed);
  const pb::Staging next = Must(Reserve());
  const auto receipts = StageNewOutput(storage_, next);

  LocalStorage restarted;
  EXPECT_FALSE(restarted.Stage(killed, 9, "part-r-00000").ok());
  EXPECT_FALSE(restarted.Reserve("a", {}, &killed).ok());
  EXPECT_OK(restarted.Abort(killed));
  ASSERT_OK(storage_.Commit(next, receipts));
  EXPECT_THAT(Message(restarted.Commit(killed, stale)), HasSubstr("are gone"));
  EXPECT_EQ(folder_.Read(), UnderOut(NewOutput()));
}

TEST_F(CommitTest, OverwritesOnlyWhatJobsWrite) {
  for (const char* name : {"part-00000", "part-m-00012.gz", "errors-r-123456.zst", "_bad_records",
                           ".part-r-00000.crc", "._SUCCESS.crc", "_temporary/0/x"}) {
    folder_.Write(UnderOut({{name, "x"}}));
  }
  EXPECT_THAT(Message(Reserve().status()), HasSubstr("--overwrite"));
  EXPECT_OK(storage_.Abort(Must(Reserve(true))));

  for (const char* name : {"notes", "part-1", "part-r-00000.bak", "scan-r-20240.pdf", ".git",
                           ".crc", "part-00001/kept", "photo-12345"}) {
    const TestFolder other;
    other.Write(UnderOut({{name, "x"}}));
    EXPECT_THAT(Message(storage_.Reserve("job", SpecFor(other / "out", true), nullptr).status()),
                HasSubstr("no job wrote"));
    EXPECT_EQ(other.Read(), UnderOut({{name, "x"}}));
  }
}

TEST_F(CommitTest, NeverReplacesAFile) {
  folder_.Write({{"out", "mine"}});
  EXPECT_THAT(Message(Reserve(true).status()), HasSubstr("not a folder"));
}

TEST_F(CommitTest, KeepsWhatAppearedWhileTheJobRan) {
  for (const bool overwrite : {false, true}) {
    const pb::Staging staging = Must(Reserve(overwrite));
    folder_.Write({{"out/notes", "mine"}});
    EXPECT_FALSE(storage_.Commit(staging, StageNewOutput(storage_, staging)).ok());
    ASSERT_OK(storage_.Abort(staging));
    EXPECT_EQ(folder_.Read(), (Files{{"out/notes", "mine"}}));
    std::filesystem::remove_all(folder_ / "out");
  }
}

TEST_F(CommitTest, APrivateOutputStaysPrivate) {
  folder_.Write(UnderOut(OldOutput()));
  std::filesystem::permissions(folder_ / "out", std::filesystem::perms::owner_all);
  ASSERT_OK(storage_.Commit(Must(Reserve(true)), {}));
  EXPECT_EQ(Must(storage_.Stat(folder_ / "out")).permissions, 0700);
}

TEST_F(CommitTest, RefusesReceiptsThatDoNotAddUp) {
  const pb::Staging staging = Must(Reserve());
  const pb::Receipt good = StageFile(storage_, staging, 1, "part-r-00000", "abc");
  pb::Receipt longer = good;
  longer.set_size(4);
  pb::Receipt outside = good;
  outside.set_name("../escape");
  pb::Receipt missing = good;
  missing.set_name("part-r-00001");
  missing.set_token("7.part-r-00001");
  for (const auto& receipts : {std::vector{good, good}, {longer}, {outside}, {good, missing}}) {
    EXPECT_TRUE(absl::IsInvalidArgument(storage_.Commit(staging, receipts)));
  }
  EXPECT_FALSE(storage_.Stage(staging, 2, "a/b").ok());
  ASSERT_OK(storage_.Abort(staging));
  EXPECT_THAT(folder_.Read(), IsEmpty());
}

}  // namespace
}  // namespace millrace
