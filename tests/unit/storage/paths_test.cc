// Naming, finding and reading local files.
#include <fnmatch.h>
#include <gmock/gmock.h>

#include <random>

#include "common/storage/environment.h"
#include "common/storage/glob.h"
#include "common/storage/local.h"
#include "common/storage/path.h"
#include "tests/unit/storage/folder.h"

namespace millrace {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(PathTest, QualifiesWhatUsersType) {
  UseStorageEnvironment({{"HADOOP_USER_NAME", "ann"}});
  const std::string here = std::filesystem::current_path();
  const std::string cases[][3] = {
      {"in/./a//", "", here + "/in/a"},
      {"/a/../b", "", "/a/../b"},
      {"file:///a b/%20", "hdfs://nn", "/a b/%20"},
      {"file:/a", "", "/a"},
      {"a:b", "file:///", here + "/a:b"},
      {"HDFS://nn:9000/a/../b/", "", "hdfs://nn:9000/b"},
      {"hdfs:/a", "", "hdfs:///a"},
      {"hdfs:///a", "hdfs://nn:9000", "hdfs://nn:9000/a"},
      {"s3://bucket", "", "s3://bucket/"},
      {"/data", "hdfs://nn:9000", "hdfs://nn:9000/data"},
      {"data", "hdfs://nn:9000/", "hdfs://nn:9000/user/ann/data"},
      {"data", "s3://bucket/team", "s3://bucket/team/data"},
      {"/data", "s3://bucket/team", "s3://bucket/data"},
  };
  for (const auto& [typed, default_fs, qualified] : cases) {
    EXPECT_EQ(Must(QualifyPath(typed, default_fs)), qualified);
  }
  for (const char* bad :
       {"", "file://data/in", "s3://id:se/cret@bucket", "s3://id:secret@bucket"}) {
    const absl::Status refusal = QualifyPath(bad).status();
    EXPECT_FALSE(refusal.ok()) << bad;
    EXPECT_THAT(Message(refusal), testing::Not(HasSubstr("cret")));
  }
  EXPECT_THAT(Message(QualifyPath("a", "namenode").status()), HasSubstr("--default-fs"));
}

TEST(PathTest, ParentsEndAtTheRoot) {
  EXPECT_EQ(ParentOf("/a/b"), "/a");
  EXPECT_EQ(ParentOf(ParentOf("/a")), "/");
  EXPECT_EQ(ParentOf(ParentOf("s3://bucket/a")), "s3://bucket/");
  EXPECT_EQ(BaseName("s3://bucket/"), "");
}

TEST(GlobTest, WildcardsAgreeWithFnmatch) {
  const std::string atoms[] = {"a",    "b",    "-",     "*",    "*",  "?",
                               "[ab]", "[!a]", "[a-c]", "[]a]", "\\*"};
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string pattern;
    std::string name;
    for (int i = random() % 6; i > 0; --i) pattern += atoms[random() % std::size(atoms)];
    for (int i = random() % 6; i > 0; --i) name += "aabc*-]"[random() % 7];
    ASSERT_EQ(MatchesWildcards(pattern, name), fnmatch(pattern.c_str(), name.c_str(), 0) == 0)
        << pattern << " " << name;
  }
}

TEST(GlobTest, ACharacterMayTakeSeveralBytes) {
  EXPECT_TRUE(MatchesWildcards("?月", "三月"));
  EXPECT_FALSE(MatchesWildcards("???月", "三月"));
  EXPECT_TRUE(MatchesWildcards("[一三]月", "三月"));
  EXPECT_TRUE(MatchesWildcards("*.txt", "\xc8\xfd\xd4.txt"));
}

TEST(GlobTest, FindsEachMatchOnceInOrder) {
  const TestFolder folder;
  folder.Write({{"[x]/a/1", ""}, {"[x]/a/_2", ""}, {"[x]/b/3", ""}, {"[x]/*", ""}, {"x/no", ""}});
  const auto find = [&](const std::string& pattern, HiddenNames hidden = HiddenNames::kSkip) {
    std::vector<std::string> names;
    for (const FileInfo& match : Must(Glob(folder / ("[x]/" + pattern), hidden))) {
      names.emplace_back(BaseName(match.path));
    }
    return names;
  };
  EXPECT_THAT(find("?/*"), ElementsAre("1", "3"));
  EXPECT_THAT(find("a/*", HiddenNames::kMatch), ElementsAre("1", "_2"));
  EXPECT_THAT(find("{b/3,a/{1,?},none/4}"), ElementsAre("1", "3"));
  EXPECT_THAT(find("*"), ElementsAre("*"));
  EXPECT_THAT(find("{a," + std::string(300, 'z') + "}"), ElementsAre("a"));
  EXPECT_TRUE(absl::IsNotFound(Glob(folder / "x/*/*", HiddenNames::kSkip).status()));

  std::string huge;
  for (int i = 0; i < 40; ++i) huge += "{a,b}";
  EXPECT_THAT(Message(Glob(folder / huge, HiddenNames::kSkip).status()), HasSubstr("alternatives"));
}

class ReadTest : public testing::Test {
 protected:
  ReadTest() {
    folder_.Write({{"in", "0123456789"}});
    planned_ = Must(LocalStorage().Stat(folder_ / "in"));
  }

  std::string Read() const {
    std::string content;
    const absl::Status status = ReadThrough(planned_, planned_.size, [&](std::string_view bytes) {
      content += bytes;
      return absl::OkStatus();
    });
    return status.ok() ? content : Message(status);
  }

  TestFolder folder_;
  FileInfo planned_;
};

TEST_F(ReadTest, AFileThatGrewIsReadToItsPlannedLength) {
  std::ofstream(folder_ / "in", std::ios::app) << "more";
  EXPECT_EQ(Read(), "0123456789");
}

TEST_F(ReadTest, NoticesAReplacedFile) {
  ASSERT_OK(WriteFileAtomically(folder_ / "in", "another, and longer"));
  EXPECT_THAT(Read(), HasSubstr("replaced"));
}

TEST_F(ReadTest, NoticesAFileRewrittenInPlace) {
  folder_.Write({{"in", "abcdefghij"}});
  std::filesystem::last_write_time(folder_ / "in", {});
  EXPECT_THAT(Read(), HasSubstr("replaced"));
}

TEST_F(ReadTest, NoticesAFileThatShrinksBeforeOrWhileItIsRead) {
  const auto reader = Must(LocalStorage().Open(planned_.path, {.begin = 2, .end = 10}));
  std::filesystem::resize_file(folder_ / "in", 5);
  char buffer[16];
  EXPECT_THAT(Message(reader->Read(buffer).status()), HasSubstr("shrank"));
  EXPECT_THAT(Read(), HasSubstr("shrank"));
}

TEST_F(ReadTest, AnUnclosedWriterLeavesTheOldFile) {
  ASSERT_OK(Must(LocalStorage().Create(folder_ / "in"))->Write("half"));
  EXPECT_EQ(folder_.Read(), (TestFolder::Files{{"in", "0123456789"}}));
}

}  // namespace
}  // namespace millrace
