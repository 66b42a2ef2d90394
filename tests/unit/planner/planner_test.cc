#include "master/planner/planner.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <random>

#include "master/planner/splits.h"
#include "tests/unit/storage/folder.h"

namespace millrace {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;

constexpr uint64_t kMiB = 1 << 20;

class PlannerTest : public testing::Test {
 protected:
  absl::StatusOr<Plan> PlanFor(const std::vector<std::string>& inputs) {
    spec_.clear_inputs();
    for (const std::string& input : inputs) spec_.add_inputs()->set_path(folder_ / input);
    return PlanJob(spec_, info_, 4);
  }

  std::string Refusal(const std::string& input) { return Message(PlanFor({input}).status()); }

  // Each split, as its pieces' names and contents.
  std::vector<std::string> Show(const std::vector<std::string>& inputs) {
    std::vector<std::string> shown;
    for (const pb::Split& split : Must(PlanFor(inputs)).splits) {
      std::string& text = shown.emplace_back();
      for (const pb::Piece& piece : split.pieces()) {
        text += fmt::format("{}{}={};", piece.path().substr((folder_ / "").size()),
                            piece.job_output() ? "(output)" : "",
                            Must(ReadFile(piece.path())).substr(piece.offset(), piece.length()));
      }
    }
    return shown;
  }

  void MakeSparse(const std::string& name, uint64_t size) {
    folder_.Write({{name, ""}});
    std::filesystem::resize_file(folder_ / name, size);
  }

  TestFolder folder_;
  pb::JobSpec spec_;
  pb::JobInfo info_;
};

TEST_F(PlannerTest, OrdersByFlagThenByTheBytesOfThePath) {
  folder_.Write({{"z", "1"}, {"in/a/b", "4"}, {"in/a.b", "3"}, {"in/B", "2"}, {"in/é", "5"}});
  spec_.mutable_settings()->mutable_input()->set_recursive(true);
  EXPECT_THAT(Show({"z", "in", "z"}), ElementsAre("z=1;in/B=2;in/a.b=3;in/a/b=4;in/é=5;z=1;"));
}

TEST_F(PlannerTest, SkipsHiddenNamesAndSideFilesUnlessTheyAreNamed) {
  folder_.Write({{"in/a", "1"}, {"in/_b", "2"}, {"in/.c/d", "3"}, {"in/side", "4"}});
  std::filesystem::create_symlink("nowhere", folder_ / "in/.#lock");
  spec_.add_side_files()->set_origin(folder_ / "in/../in/side");
  EXPECT_THAT(Show({"in", "in/*"}), ElementsAre("in/a=1;in/a=1;"));
  EXPECT_THAT(Show({"in/_b", "in/side"}), ElementsAre("in/_b=2;in/side=4;"));
}

TEST_F(PlannerTest, KnowsAJobsOutputHoweverItIsNamed) {
  folder_.Write({{"o/_SUCCESS", ""}, {"o/p", "1"}});
  EXPECT_THAT(Show({"o", "o/p", "o/*"}), ElementsAre("o/p(output)=1;o/p(output)=1;o/p(output)=1;"));
}

TEST_F(PlannerTest, EmptyInputGivesOneEmptySplit) {
  folder_.Write({{"in/_hidden", "1"}, {"empty.gz", ""}});
  EXPECT_THAT(Show({"in", "empty.gz"}), ElementsAre(""));
  EXPECT_THAT(Must(PlanFor({"in"})).notes, ElementsAre(HasSubstr("no file")));
}

TEST_F(PlannerTest, CutsAsAsked) {
  folder_.Write({{"in/a", "1\n2\r\n3\r4\n5"}, {"in/b", ""}, {"in/c", "6\n"}, {"in/d", "7"}});
  spec_.set_split_size(4);
  EXPECT_THAT(Show({"in"}),
              ElementsAre("in/a=1\n2\r;", "in/a=\n3\r4;", "in/a=\n5;in/c=6\n;", "in/d=7;"));
  spec_.clear_split_size();
  spec_.set_one_file_per_split(true);
  EXPECT_THAT(Show({"in"}), SizeIs(4));
  spec_.set_lines_per_split(2);
  EXPECT_THAT(Show({"in"}),
              ElementsAre("in/a=1\n2\r\n;", "in/a=3\r4\n;", "in/a=5;", "in/c=6\n;", "in/d=7;"));
}

TEST_F(PlannerTest, RefusesInputThatItCannotRead) {
  folder_.Write({{"tree/sub/a", "1"}, {"t.parquet", "PAR1"}, {"odd", std::string(150, 'x')}});
  folder_.Write({{"disguised", std::string("\xfd"
                                           "7zXZ\0\0\x04",
                                           8)}});
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(Refusal("nowhere"), AllOf(HasSubstr("nowhere does not exist"), HasSubstr("master")));
  EXPECT_THAT(Refusal("*.txt"), HasSubstr("matches no file"));
  EXPECT_THAT(Refusal("tree"), HasSubstr("--recursive"));
  EXPECT_THAT(Refusal("t.parquet"), HasSubstr("t.parquet"));
  EXPECT_THAT(Refusal("disguised"), HasSubstr("disguised"));
  EXPECT_THAT(Refusal("pipe"), HasSubstr("is a pipe"));

  std::filesystem::create_directory_symlink("..", folder_ / "tree/sub/up");
  spec_.mutable_settings()->mutable_input()->set_recursive(true);
  EXPECT_THAT(Refusal("tree"), HasSubstr("a link to a folder that holds it"));

  info_.set_record_size(8);
  EXPECT_OK(PlanFor({"disguised"}).status());
  EXPECT_THAT(Refusal("odd"), HasSubstr("8-byte records"));
}

TEST_F(PlannerTest, RefusesToOverwriteAnInputHoweverItIsReached) {
  folder_.Write({{"out/part-00000", "1"}, {"out/_logs/a", "2"}, {"out2/a", "3"}, {"links/a", "4"}});
  std::filesystem::create_symlink("../out/part-00000", folder_ / "links/b");
  spec_.set_output(folder_ / "out");
  spec_.set_overwrite(true);
  for (const char* input : {"out", "out2/../out", "out/part*", "out/_logs/a", "links"}) {
    EXPECT_THAT(Refusal(input), HasSubstr("would destroy")) << input;
  }
  EXPECT_OK(PlanFor({"out2"}).status());
}

TEST_F(PlannerTest, RefusesTooManyMaps) {
  MakeSparse("in", 100 * kMiB);
  spec_.set_split_size(1);
  EXPECT_THAT(Refusal("in"), HasSubstr("--split-size"));
}

TEST_F(PlannerTest, CountsReducersFromTheSizeUnlessTold) {
  const std::pair<uint64_t, uint32_t> cases[] = {{0, 1},          {64 * kMiB - 1, 1},
                                                 {64 * kMiB, 2},  {512 * kMiB, 2},
                                                 {513 * kMiB, 4}, {900'000 * kMiB, 1024}};
  for (const auto& [size, reducers] : cases) {
    MakeSparse("in", size);
    EXPECT_EQ(Must(PlanFor({"in"})).reducers, reducers) << size;
  }
  info_.set_reducers(3);
  EXPECT_EQ(Must(PlanFor({"in"})).reducers, 3);
  spec_.set_reducers(5);
  EXPECT_THAT(Refusal("in"), HasSubstr("--reducers"));
  info_.clear_reducers();
  EXPECT_EQ(Must(PlanFor({"in"})).reducers, 5);
  info_.set_map_only(true);
  EXPECT_THAT(Refusal("in"), HasSubstr("no reduce step"));
}

TEST_F(PlannerTest, TellsOfALargeFileThatCannotBeCut) {
  MakeSparse("in", 100 * kMiB);
  spec_.mutable_settings()->mutable_input()->set_multiline(true);
  const Plan plan = Must(PlanFor({"in"}));
  EXPECT_THAT(plan.splits, SizeIs(1));
  EXPECT_THAT(plan.notes, ElementsAre(HasSubstr("One task reads all")));
}

uint64_t SizeOf(const pb::Split& split) {
  uint64_t size = 0;
  for (const pb::Piece& piece : split.pieces()) size += piece.length();
  return size;
}

TEST(SplitsTest, OneFileIsCutEquallyToFillTheSlots) {
  const uint64_t cases[][3] = {{1000, 2, 4}, {1000, 3, 6}, {1025, 2, 6}, {100, 8, 8},
                               {13, 8, 3},   {5, 8, 1},    {300, 0, 2}};
  for (const auto& [mebibytes, slots, count] : cases) {
    const Splits cut = Must(CutIntoSplits({{.path = "/a", .size = mebibytes * kMiB}}, {}, slots));
    ASSERT_EQ(cut.splits.size(), count) << mebibytes;
    for (const pb::Split& split : cut.splits) {
      EXPECT_NEAR(SizeOf(split), static_cast<double>(mebibytes * kMiB) / count, 8192);
    }
  }
}

TEST(SplitsTest, ManySmallFilesShareAFewTasks) {
  const std::vector<InputFile> files(20'000, {.path = "/small", .size = 1000});
  EXPECT_THAT(Must(CutIntoSplits(files, {}, 4)).splits, SizeIs(4));
}

TEST(SplitsTest, CoverEveryByteOnceInOrder) {
  for (int seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    std::vector<InputFile> files(random() % 20);
    for (size_t i = 0; i < files.size(); ++i) {
      files[i] = {.path = fmt::format("/{}{}", i, random() % 4 == 0 ? ".gz" : ""),
                  .size = 1 + random() % (uint64_t{2} << random() % 31),
                  .block_size = seed % 3 == 0 ? 128 * kMiB : 0};
    }
    pb::JobSpec spec;
    if (seed % 2 == 0) spec.set_split_size(kMiB * (10 + random() % 100));
    const uint64_t limit = spec.split_size() != 0 ? spec.split_size() : kMaxDefaultSplitSize;

    auto file = files.begin();
    uint64_t offset = 0;
    for (const pb::Split& split : Must(CutIntoSplits(files, spec, 1 + random() % 40)).splits) {
      if (SizeOf(split) > limit) {
        EXPECT_THAT(split.pieces(), SizeIs(1));
        EXPECT_TRUE(file->path.ends_with(".gz"));
      }
      for (const pb::Piece& piece : split.pieces()) {
        ASSERT_EQ(piece.path(), file->path);
        ASSERT_EQ(piece.offset(), offset);
        if (file->path.ends_with(".gz")) {
          EXPECT_EQ(piece.length(), file->size);
        } else if (file->block_size != 0 && spec.split_size() == 0) {
          EXPECT_LE(offset % file->block_size + piece.length(), file->block_size);
        }
        offset = (offset + piece.length()) % file->size;
        if (offset == 0) ++file;
      }
    }
    EXPECT_TRUE(file == files.end());
  }
}

}  // namespace
}  // namespace millrace
