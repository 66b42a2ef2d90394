#include "common/text.h"

#include <gmock/gmock.h>

#include "common/json.h"
#include "proto/status.pb.h"

namespace millrace {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Text, FormatsFigures) {
  EXPECT_EQ(FormatBytes(1023), "1023 B");
  EXPECT_EQ(FormatBytes(1536), "1.5 KiB");
  EXPECT_EQ(FormatBytes((1 << 20) - 1), "1.0 MiB");
  EXPECT_EQ(FormatBytes(UINT64_MAX), "16 EiB");
  EXPECT_EQ(FormatCount(999), "999");
  EXPECT_EQ(FormatCount(-123456), "-123,456");
  EXPECT_EQ(FormatCount(1, "file"), "1 file");
  EXPECT_EQ(FormatCount(1000, "file"), "1,000 files");
  EXPECT_EQ(FormatTimeSpan(absl::Milliseconds(40)), "40 ms");
  EXPECT_EQ(FormatTimeSpan(absl::Milliseconds(59999)), "59.9 s");
  EXPECT_EQ(FormatTimeSpan(absl::Seconds(200)), "3 min 20 s");
  EXPECT_EQ(FormatTimeSpan(absl::Minutes(65)), "1 h 5 min");
}

TEST(Text, KeepsLettersAndDisarmsTheRest) {
  EXPECT_EQ(Printable("张三 é\t😀\n"), "张三 é\t😀\n");
  EXPECT_EQ(Printable("\x1b[2J\r\x7f"), R"(\x1b[2J\x0d\x7f)");
  EXPECT_EQ(Printable("\xc2\x9b \xff \x80 \xe5\xbc"), R"(\xc2\x9b \xff \x80 \xe5\xbc)");
  EXPECT_EQ(PrintableLine("a\nb"), R"(a\nb)");
  EXPECT_EQ(PrintableLine("张三李四", 4), "张三...");
}

TEST(Json, IsWhatAScriptWouldExpect) {
  pb::JobStatus job;
  job.set_state(pb::JobStatus::SUCCEEDED);
  job.set_label("é\x1b\xff");
  job.set_fraction(0.1F);
  job.set_input_bytes(5'000'000'000);
  (*job.mutable_counters())["b"] = INT64_MAX;
  (*job.mutable_counters())["a"] = 0;

  const std::string json = ToJson(job);
  EXPECT_THAT(json, HasSubstr(R"("label":"\u00e9\u001b\ufffd","output":"","state":"succeeded")"));
  EXPECT_THAT(json, HasSubstr(R"("fraction":0.1,"input_bytes":5000000000,)"));
  EXPECT_THAT(json, Not(HasSubstr("failure")));
  EXPECT_EQ(FieldToJson(job, "counters"), R"({"a":0,"b":"9223372036854775807"})");
  EXPECT_EQ(FieldToJson(job, "stages"), "[]");
  EXPECT_EQ(FieldToJson(pb::TaskSettings(), "params"), "{}");
}

}  // namespace
}  // namespace millrace
