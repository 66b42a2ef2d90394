// What programs read at their start: options, config files, addresses and credentials.

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "common/credentials.h"
#include "common/crypto.h"
#include "common/file.h"
#include "common/settings/command_line.h"
#include "tests/support/status.h"

namespace millrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Sizes, ArePowersOf1024InAnySpelling) {
  EXPECT_EQ(Must(ParseSize("1")), 1);
  EXPECT_EQ(Must(ParseSize("1.5k")), 1536);
  for (const char* text : {"64M", "64m", "64MB", "64 MiB", "65536K", "67108864B"}) {
    EXPECT_EQ(Must(ParseSize(text)), 64 << 20) << text;
  }
  for (const char* text : {"", "M", "-1", "1X", "1MM", "1,5G", "nan", "inf", "99999999999T"}) {
    EXPECT_FALSE(ParseSize(text).ok()) << text;
  }
}

TEST(Addresses, TakeWhatIsLeftOutFromTheDefault) {
  const auto read = [](const char* text) { return Address::Parse(text, {"home", 7}); };
  EXPECT_EQ(Must(read("head:80")).ToString(), "head:80");
  EXPECT_EQ(Must(read("head")).ToString(), "head:7");
  EXPECT_EQ(Must(read(":80")).ToString(), "home:80");
  EXPECT_EQ(Must(read("80")).ToString(), "home:80");
  EXPECT_EQ(Must(read("[::1]")).ToString(), "[::1]:7");
  for (const char* text : {"head:http", "head:65536", "::1", "http://head:80", "a b"}) {
    EXPECT_FALSE(read(text).ok()) << text;
  }
  EXPECT_TRUE(Must(read("127.8.0.1")).IsLoopback());
  EXPECT_FALSE(Must(read("127.example")).IsLoopback());
}

class Layers : public testing::Test {
 protected:
  Layers() {
    line_.Setting("test-dir", "DIR", &dirs_, "");
    line_.Setting("test-size", "SIZE", Target::Size(&size_), "");
    line_.Setting("test-switch", "", &switch_, "");
    line_.Option("test-once", "TEXT", &once_, "");
  }
  ~Layers() override {
    for (const char* name : {"MR_TEST_DIR", "MR_TEST_SIZE", "MR_TEST_ONCE"}) unsetenv(name);
  }

  absl::Status Parse(const std::string& toml, std::vector<std::string> words = {}) {
    const std::string path = folder_.path() + "/my.toml";
    RETURN_IF_ERROR(WriteFileAtomically(path, toml));
    words.push_back("--config=" + path);
    return line_.Parse(words).status();
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  CommandLine line_{"program", "", ""};
  std::vector<std::string> dirs_;
  uint64_t size_ = 5;
  bool switch_ = false;
  std::string once_;
};

TEST_F(Layers, AFileIsReadAsAWindowsEditorSavesIt) {
  ASSERT_OK(
      Parse("\xEF\xBB\xBF# Mine\r\ntest_dir = ['a#b', \"c d\"]  # Two\r\ntest-switch = true"));
  EXPECT_THAT(dirs_, ElementsAre("a#b", "c d"));
  EXPECT_TRUE(switch_);
  EXPECT_EQ(size_, 5);
}

TEST_F(Layers, AStrongerOneReplacesAWeakerOneWhole) {
  setenv("MR_TEST_DIR", "b,c", 1);
  setenv("MR_TEST_SIZE", "2", 1);
  ASSERT_OK(Parse("test-dir = 'a'\ntest-size = 1\ntest-switch = true",
                  {"--test-size", "3", "--test-switch=false"}));
  EXPECT_THAT(dirs_, ElementsAre("b", "c"));
  EXPECT_EQ(size_, 3);
  EXPECT_FALSE(switch_);
}

TEST_F(Layers, AnOptionOfOneRunComesOnlyFromTheCommandLine) {
  setenv("MR_TEST_ONCE", "x", 1);
  EXPECT_THAT(Message(Parse("test-once = 'x'")), HasSubstr("test-once is not a setting"));
  EXPECT_EQ(once_, "");
}

TEST_F(Layers, AnErrorNamesItsPlace) {
  EXPECT_THAT(Message(Parse("\ntest-size = 64M")), HasSubstr("my.toml:2: "));
  EXPECT_THAT(Message(Parse("\ntest-size = 'big'")), HasSubstr("my.toml:2: test-size: 'big'"));
  EXPECT_THAT(Message(Parse("[program]\ntest-size = 1")), HasSubstr("[section]"));
  setenv("MR_TEST_SIZE", "big", 1);
  EXPECT_THAT(Message(Parse("")), HasSubstr("MR_TEST_SIZE: 'big'"));
}

TEST(CredentialsFile, IsMadeOncePrivatelyAndCheckedWhenRead) {
  const TemporaryFolder folder = Must(TemporaryFolder::Make());
  const std::string path = folder.path() + "/credentials";
  const Credentials made = Must(ReadOrCreateCredentials(path));
  struct stat file;
  ASSERT_EQ(stat(path.c_str(), &file), 0);
  EXPECT_EQ(file.st_mode & 0777, 0600);
  EXPECT_EQ(Must(ReadOrCreateCredentials(path)).private_key, made.private_key);

  const std::string text = Must(ReadFile(path));
  const auto reread = [&](const std::string& changed) {
    EXPECT_OK(WriteFileAtomically(path, changed));
    return ReadCredentials(path);
  };
  EXPECT_EQ(Must(reread(absl::StrReplaceAll(text, {{"\n", "\r\n"}}))).view_token, made.view_token);
  EXPECT_FALSE(reread(text.substr(0, text.size() - 40)).ok());
  const std::string other_key = Must(GenerateCredentials()).private_key;
  EXPECT_FALSE(reread(absl::StrReplaceAll(text, {{made.private_key, other_key}})).ok());
}

TEST(Digests, AreSha256) {
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_TRUE(IsDigest(Sha256("")));
  EXPECT_FALSE(IsDigest("../" + Sha256("").substr(3)));
}

}  // namespace
}  // namespace millrace
