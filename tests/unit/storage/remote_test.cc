// What can be tested of remote storage without the real servers, which are in tests/interop.
#include <gmock/gmock.h>

#include <random>

#include "common/http/server.h"
#include "common/storage/environment.h"
#include "common/storage/hdfs/name_nodes.h"
#include "common/storage/lease.h"
#include "common/storage/local.h"
#include "common/storage/remote_reader.h"
#include "common/storage/s3/settings.h"
#include "tests/unit/storage/folder.h"

namespace millrace {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string SiteXml(const std::map<std::string, std::string>& properties) {
  std::string xml = "<?xml version=\"1.0\"?>\n<!-- A comment. -->\n<configuration>";
  for (const auto& [name, value] : properties) {
    xml += fmt::format("<property><name>{}</name><value>\n {}\n</value></property>", name, value);
  }
  return xml + "</configuration>";
}

TEST(NameNodesTest, ComeFromTheUrlOrTheSetting) {
  UseStorageEnvironment({});
  EXPECT_THAT(Must(FindNameNodes("hdfs://nn:9000/a")), ElementsAre("http://nn:9870"));
  EXPECT_THAT(Must(FindNameNodes("webhdfs://[::1]:14000/a")), ElementsAre("http://[::1]:14000"));
  EXPECT_THAT(Must(FindNameNodes("swebhdfs://nn/a")), ElementsAre("https://nn:9871"));
  UseStorageEnvironment({{"MR_HDFS_HTTP", "50070, b:1,https://c/"}});
  EXPECT_THAT(Must(FindNameNodes("hdfs://nn:9000/a")),
              ElementsAre("http://nn:50070", "http://b:1", "https://c"));
}

TEST(NameNodesTest, ComeFromHadoopsConfiguration) {
  const TestFolder folder;
  folder.Write(
      {{"core-site.xml", SiteXml({{"fs.defaultFS", "hdfs://${head}:9000"}, {"head", "a"}})},
       {"hdfs-site.xml", SiteXml({{"dfs.namenode.http-address", "web:50070"},
                                  {"dfs.nameservices", "ha"},
                                  {"dfs.ha.namenodes.ha", "x, y"},
                                  {"dfs.namenode.rpc-address.ha.x", "hx:8020"},
                                  {"dfs.namenode.rpc-address.ha.y", "hy:8020"},
                                  {"dfs.namenode.http-address.ha.y", "0.0.0.0:7"}})}});
  UseStorageEnvironment({{"HADOOP_CONF_DIR", folder / ""}});
  EXPECT_THAT(Must(FindNameNodes("hdfs:///in")), ElementsAre("http://web:50070"));
  EXPECT_THAT(Must(FindNameNodes("hdfs://other:9000/")), ElementsAre("http://other:50070"));
  EXPECT_THAT(Must(FindNameNodes("hdfs://ha/")), ElementsAre("http://hx:9870", "http://hy:7"));
  EXPECT_THAT(Must(FindNameNodes("hdfs://hy:8020/")), ElementsAre("http://hy:7"));
  folder.Write({{"core-site.xml", "<configuration><property>"}});
  EXPECT_THAT(Message(FindNameNodes("hdfs:///in").status()), HasSubstr("core-site.xml"));
}

TEST(S3SettingsTest, VariablesBeatTheFilesAndKeysAreNeverMixed) {
  const TestFolder home;
  home.Write({{".aws/config", "[default]\nregion = eu-west-1\n[profile b]\nregion = cn-north-1\n"},
              {".aws/credentials",
               "[default]\naws_access_key_id=A\naws_secret_access_key=a=\naws_session_token=T\n"}});
  const auto load = [&](StorageEnvironment environment) {
    environment["HOME"] = home / "";
    UseStorageEnvironment(environment);
    return S3Settings::Load();
  };
  const S3Settings filed = Must(load({}));
  EXPECT_EQ(filed.key_id + filed.secret + filed.session_token, "Aa=T");
  EXPECT_EQ(filed.BucketUrl("b"), "https://b.s3.eu-west-1.amazonaws.com");
  EXPECT_EQ(Must(load({{"AWS_PROFILE", "b"}})).BucketUrl("b.c"),
            "https://s3.cn-north-1.amazonaws.com.cn/b.c");

  const S3Settings set = Must(load({{"AWS_ACCESS_KEY_ID", "B"},
                                    {"AWS_SECRET_ACCESS_KEY", "b\r"},
                                    {"AWS_ENDPOINT_URL", "http://store:9000/"}}));
  EXPECT_EQ(set.key_id + set.secret + set.session_token, "Bb");
  EXPECT_EQ(set.BucketUrl("b"), "http://store:9000/b");

  for (const char* name : {"AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_ENDPOINT_URL"}) {
    EXPECT_THAT(Message(load({{name, "wrong"}}).status()), HasSubstr(name));
  }
}

TEST(LeaseTest, HoldsOffOthersUntilItIsReleasedOrExpires) {
  const TestFolder folder;
  LocalStorage storage;
  const auto take = [&](const std::string& run) {
    pb::Staging staging;
    staging.set_folder(folder / run);
    return TakeLease(storage, staging, [] {});
  };
  folder.Write({{"lock.far.elsewhere.1", ""}});
  EXPECT_THAT(Message(take("a").status()), HasSubstr("another job"));
  std::filesystem::last_write_time(folder / "lock.far.elsewhere.1",
                                   std::chrono::file_clock::now() - std::chrono::minutes(2));
  const auto lease = Must(take("a"));
  EXPECT_FALSE(take("b").ok());
  EXPECT_OK(lease->Release());
  EXPECT_THAT(folder.Read(), IsEmpty());
}

// Serves ranges of `content`. Some of its answers stop half-way, though they look whole.
class RemoteReaderTest : public testing::Test {
 protected:
  RemoteReaderTest() : content_(2 << 20, '\0') { std::ranges::generate(content_, std::mt19937()); }

  absl::StatusOr<std::string> Read(const ReadRange& range, uint64_t request_size, size_t at_once,
                                   size_t buffer_size) {
    const auto request = [&](uint64_t begin, uint64_t end) {
      asked_up_to_ = std::max(asked_up_to_, end);
      const uint64_t size = begin % 3 == 0 ? (end - begin + 1) / 2 : end - begin;
      return HttpRequest{
          .url = fmt::format("http://127.0.0.1:{}/?at={}&size={}", server_->port(), begin, size)};
    };
    const auto reader = ReadRemote(
        client_, {.request = request, .request_size = request_size, .requests_at_once = at_once},
        range);
    std::string all;
    std::string buffer(buffer_size, '\0');
    for (size_t size = 1; size > 0 && all.size() < stop_after_; all.append(buffer, 0, size)) {
      ASSIGN_OR_RETURN(size, reader->Read(buffer));
    }
    return all;
  }

  std::string content_;
  uint64_t asked_up_to_ = 0;
  size_t stop_after_ = SIZE_MAX;
  const std::shared_ptr<HttpClient> client_ = std::make_shared<HttpClient>();
  const std::unique_ptr<HttpServer> server_ =
      Must(HttpServer::Start({}, [this](const HttpServer::Request& request) {
        const auto number = [&](const char* name) {
          return std::stoul(std::string(request.query[name]));
        };
        std::string_view rest = content_;
        rest = rest.substr(std::min(number("at"), rest.size()), number("size"));
        const auto pull = [rest](std::span<char> buffer) mutable {
          const size_t size = rest.copy(buffer.data(), buffer.size());
          rest.remove_prefix(size);
          return size;
        };
        const bool chunked = rest.size() % 2 == 0;
        return HttpServer::Response{.pull = pull,
                                    .length = chunked ? std::nullopt : std::optional(rest.size())};
      }));
};

TEST_F(RemoteReaderTest, GivesExactlyTheRange) {
  for (int seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    ReadRange range{.begin = random() % content_.size()};
    range.end = range.begin + random() % (content_.size() - range.begin + 1);
    range.likely_end = random() % content_.size();
    const std::string read =
        Must(Read(range, 20'000 + random() % 500'000, 1 + seed % 4, 100 + random() % 300'000));
    ASSERT_TRUE(read == content_.substr(range.begin, range.end - range.begin)) << seed;
  }
}

TEST_F(RemoteReaderTest, FetchesLittlePastTheLikelyEnd) {
  stop_after_ = 1000;
  EXPECT_OK(Read({.end = content_.size(), .likely_end = 1000}, 1 << 20, 4, 100).status());
  EXPECT_LT(asked_up_to_, 100'000);
}

TEST_F(RemoteReaderTest, AFileThatEndsEarlyIsAnError) {
  EXPECT_THAT(Message(Read({.end = content_.size() + 1}, 1 << 20, 2, 1 << 16).status()),
              HasSubstr("shrank"));
}

}  // namespace
}  // namespace millrace
