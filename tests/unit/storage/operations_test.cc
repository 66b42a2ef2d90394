#include "common/storage/operations.h"

#include <gmock/gmock.h>

#include "tests/unit/storage/folder.h"

namespace millrace {
namespace {

using ::testing::HasSubstr;
using Files = TestFolder::Files;

class OperationsTest : public testing::Test {
 protected:
  OperationsTest() { folder_.Write(start_); }

  const Files start_ = {{"d/a", "1"}, {"d/sub/a", "22"}, {"e/d/sub/a", "old"}};
  TestFolder folder_;
};

TEST_F(OperationsTest, CopiesToANewNameOrIntoAFolder) {
  ASSERT_OK(CopyFiles({folder_ / "d"}, folder_ / "new/name", false));
  EXPECT_EQ(folder_.Read("new/name"), folder_.Read("d"));
  ASSERT_OK(CopyFiles({folder_ / "d"}, folder_ / "e", true));
  EXPECT_EQ(folder_.Read("e/d"), folder_.Read("d"));
}

TEST_F(OperationsTest, ARefusalChangesNothing) {
  EXPECT_TRUE(absl::IsAlreadyExists(CopyFiles({folder_ / "d"}, folder_ / "e", false)));
  EXPECT_TRUE(absl::IsAlreadyExists(MoveFiles({folder_ / "d"}, folder_ / "e")));
  EXPECT_THAT(Message(CopyFiles({folder_ / "d/*"}, folder_ / "new", false)), HasSubstr("several"));
  EXPECT_THAT(Message(CopyFiles({folder_ / "d/{a,sub/a}"}, folder_ / "e", true)),
              HasSubstr("both"));
  EXPECT_THAT(Message(MoveFiles({folder_ / "d"}, folder_ / "e/../d/sub")), HasSubstr("itself"));
  EXPECT_THAT(Message(RemoveFiles(folder_ / "d/*", false)), HasSubstr("-r"));
  EXPECT_THAT(Message(RemoveFiles(folder_ / "d/sub/..", true)), HasSubstr("will not"));
  EXPECT_EQ(folder_.Read(), start_);
}

TEST_F(OperationsTest, MovesAndRemoves) {
  ASSERT_OK(MoveFiles({folder_ / "d/*"}, folder_ / "e"));
  ASSERT_OK(RemoveFiles(folder_ / "{d,e/d}", true));
  EXPECT_EQ(folder_.Read(), (Files{{"e/a", "1"}, {"e/sub/a", "22"}}));
}

TEST_F(OperationsTest, RemovingALinkKeepsWhatItLeadsTo) {
  std::filesystem::create_directory_symlink("d", folder_ / "link");
  ASSERT_OK(RemoveFiles(folder_ / "link", true));
  EXPECT_EQ(folder_.Read(), start_);
}

}  // namespace
}  // namespace millrace
