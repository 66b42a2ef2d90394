// Reading files: delimiters, compression, encodings and limits.
#include <bzlib.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>
#include <zstd.h>

#include <random>

#include "common/input_format.h"
#include "tests/unit/engine/job_run.h"

namespace millrace {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

// Made by other libraries than the engine's, where there is one.
std::string Pack(const std::string& ending, std::string text) {
  std::string packed(text.size() * 2 + 1000, '\0');
  if (ending == ".zst") {
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  } else if (ending == ".bz2") {
    unsigned size = packed.size();
    BZ2_bzBuffToBuffCompress(packed.data(), &size, text.data(), text.size(), 1, 0, 0);
    packed.resize(size);
  } else {
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()),
                    .avail_in = static_cast<uInt>(text.size()),
                    .next_out = reinterpret_cast<Bytef*>(packed.data()),
                    .avail_out = static_cast<uInt>(packed.size())};
    deflateInit2(&stream, 1, Z_DEFLATED, ending == ".gz" ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    std::string name = "the original name";
    gz_header header{.name = reinterpret_cast<Bytef*>(name.data())};
    deflateSetHeader(&stream, &header);
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
  }
  return packed;
}

// The file's records, each with an LF, or else the error.
std::string ReadBack(const std::string& name, const std::string& content,
                     const pb::InputOptions& options = {}, size_t split_size = SIZE_MAX) {
  JobRun job("sort");
  job.base().set_reducers(0);
  *job.base().mutable_settings()->mutable_input() = options;
  job.AddInput(name, content, split_size);
  const pb::Failure failure = job.RunMaps();
  if (!failure.message().empty()) {
    EXPECT_EQ(failure.kind(), pb::Failure::FATAL);
    return failure.message();
  }
  std::string text;
  for (const auto& [part, records] : job.Output()) text += records;
  return text;
}

pb::InputOptions WithEncoding(const std::string& encoding) {
  pb::InputOptions options;
  options.set_encoding(encoding);
  return options;
}

TEST(Input, MatchesDelimitersFromTheLeftAtAnySplitSize) {
  std::mt19937 random(1);
  for (const std::string delimiter : {"a", "ab", "aab", "aa", "aba"}) {
    std::string text;
    for (int i = 0; i < 60; ++i) text += "aab\n"[random() % 4];
    std::string expected;
    for (size_t start = 0, end; start < text.size(); start = end + delimiter.size()) {
      end = std::min(text.find(delimiter, start), text.size());
      expected += text.substr(start, end - start) + '\n';
    }
    pb::InputOptions options;
    options.set_record_delimiter(delimiter);
    for (const size_t split_size : {1, 2, 3, 7, 100}) {
      EXPECT_EQ(ReadBack("in", text, options, split_size), expected) << delimiter << split_size;
    }
  }
}

TEST(Input, KeepsACrLfWholeAcrossBlocksAndProbes) {
  for (const size_t edge : {4 << 10, 128 << 10}) {
    for (size_t size = edge - 2; size <= edge + 1; ++size) {
      const std::string line(size, 'x');
      EXPECT_TRUE(ReadBack("in", line + "\r\nb\r\n") == line + "\nb\n");
      EXPECT_TRUE(ReadBack("in", line + "\r\nb\r\n", {}, size / 2) == line + "\nb\n");
    }
  }
}

TEST(Input, DropsAByteOrderMarkOnlyAtTheStart) {
  const std::string mark = "\xEF\xBB\xBF";
  EXPECT_EQ(ReadBack("in", mark), "");
  EXPECT_EQ(ReadBack("in", mark + "x\n" + mark + "y\n", {}, 1), "x\n" + mark + "y\n");
}

TEST(Input, ReadsEveryCompressedMember) {
  std::mt19937 random(2);
  for (const std::string ending : {".gz", ".deflate", ".bz2", ".zst"}) {
    std::string text;
    std::string packed;
    for (int member = 0; member < (ending == ".bz2" ? 100 : 6000); ++member) {
      std::string lines;
      for (int n = member == 7 ? 60'000 : random() % 6; n > 0; --n) {
        lines += std::to_string(random()) + '\n';
      }
      text += lines;
      packed += Pack(ending, lines);
    }
    EXPECT_TRUE(ReadBack("in" + ending, packed) == text) << ending;
    EXPECT_EQ(ReadBack("in" + ending, ""), "");
  }
}

TEST(Input, FailsOnATruncatedOrCorruptFile) {
  for (const std::string ending : {".gz", ".deflate", ".bz2", ".zst"}) {
    const std::string packed = Pack(ending, "one\ntwo\nthree\n");
    for (size_t size = 1; size < packed.size(); ++size) {
      EXPECT_THAT(ReadBack("in" + ending, packed.substr(0, size)),
                  HasSubstr("in" + ending + " is"));
    }
    EXPECT_THAT(ReadBack("in" + ending, packed + "and then plain text"), HasSubstr("in" + ending));
  }
  std::string flipped = Pack(".gz", "one\ntwo\nthree\n");
  flipped[flipped.size() - 6] ^= 1;
  EXPECT_THAT(ReadBack("in.gz", flipped), HasSubstr("corrupt"));
}

TEST(Input, ReadsItsOwnCompressedOutput) {
  std::string text;
  for (int i = 0; i < 200'000; ++i) text += fmt::format("{:07}\n", i);
  for (const auto compression : {pb::TaskSettings::GZIP, pb::TaskSettings::ZSTD}) {
    for (const std::string& content : {text, ""s}) {
      JobRun job("sort");
      job.base().mutable_settings()->set_compression(compression);
      job.AddInput("in", content);
      job.RunMaps();
      job.RunReducers();
      const auto [name, packed] = *job.Output().begin();
      EXPECT_FALSE(packed.empty());
      EXPECT_TRUE(ReadBack(name, packed) == content) << name;
    }
  }
}

TEST(Input, ConvertsEncodings) {
  EXPECT_EQ(ReadBack("in", "\xD6\xD0\n\xCE\xC4\n", WithEncoding("gbk"), 1), "中\n文\n");
  EXPECT_EQ(ReadBack("in", "\xFF\xFEx\0\n\0\x0A\x4E"s, WithEncoding("utf-16le"), 1), "x\n上\n");
  EXPECT_THAT(ReadBack("in", "ok\n\xFF\xFF", WithEncoding("gbk")), HasSubstr("not gbk at byte 3"));
  EXPECT_THAT(ReadBack("in", "\xFF\xFEx\0"s), HasSubstr("--encoding"));
  EXPECT_FALSE(CheckInputOptions(WithEncoding("klingon")).ok());
}

TEST(Input, NeverReadsOtherFormatsAsText) {
  EXPECT_THAT(ReadBack("in", Pack(".gz", "x\n")), HasSubstr("ends in .gz"));
  EXPECT_THAT(ReadBack("in.gz", Pack(".gz", "PK\x03\x04...")), HasSubstr("zip format"));
  EXPECT_EQ(ReadBack("in", "ORC and PAR1\n"), "ORC and PAR1\n");
  EXPECT_FALSE(CheckFormatByName("/data/logs.TAR.GZ").ok());
}

TEST(Input, RefusesARecordPastTheLimit) {
  EXPECT_THAT(ReadBack("in", "a\n" + std::string((64 << 20) + 1, 'x') + "\n"),
              HasSubstr("record at byte 2 is longer than the limit of 64 MiB"));
}

TEST(Input, CutsBinaryRecordsAnywhere) {
  const std::string high(100, '\xFF');
  const std::string low(100, '\n');
  JobRun job("terasort");
  job.AddInput("in", high + low + high, 70);
  EXPECT_TRUE(job.Run().front() == low + high + high);
}

}  // namespace
}  // namespace millrace
