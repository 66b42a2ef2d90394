#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mr/sort_buffer.h>
#include <mr/testing.h>

#include <algorithm>
#include <random>
#include <regex>

#include "jobs/streaming/settings.h"

namespace millrace::streaming {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string>;

std::string RandomText(std::mt19937& random, std::string_view alphabet, size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

Texts Sorted(const std::string& options, Texts keys) {
  const KeyFields order = KeyFields::Parse(options, ",").value();
  std::string buffer;
  for (std::string& key : keys) key = order.Encode(key, buffer);
  std::ranges::sort(keys);
  for (std::string& key : keys) key = std::string(KeyFields::Decode(key));
  return keys;
}

TEST(StreamingLines, EndAsAPatternSays) {
  std::mt19937 random(1);
  const std::regex line("([^\r\n]*)(\r\n|\r|\n)");
  for (int round = 0; round < 500; ++round) {
    const std::string text = RandomText(random, "aaaaaaaa\r\n", 200) + "\r";
    const std::string padded = text + std::string(kLineSlack, '\n');
    Texts lines;
    ForEachLine({padded.data(), text.size()}, [&](auto found) { lines.emplace_back(found); });
    ASSERT_EQ(lines, Texts(std::sregex_token_iterator(text.begin(), text.end(), line, 1), {}));
  }
}

TEST(StreamingLines, AreCutAtTheirSeparatorAndNoOtherLines) {
  for (size_t size = 0; size < 40; ++size) {
    const std::string text = std::string(size, 'k') + "\tv\tw";
    EXPECT_EQ(Cut().Apply(text).value, "v\tw");
    EXPECT_EQ(Cut().Find({text.data(), size}), std::string::npos);
  }
  EXPECT_EQ((Cut{"::", 2}.Apply("a::b:::c").value), ":c");
  EXPECT_EQ((Cut{"::", 3}.Apply("a::b:::c").key), "a::b:::c");
}

TEST(StreamingKeys, NumbersSortByValue) {
  std::mt19937 random(2);
  Texts keys;
  for (int i = 0; i < 2000; ++i) {
    keys.push_back(RandomText(random, "-", 1) + "0" + RandomText(random, "0019", 4) + "." +
                   RandomText(random, "005", 3));
  }
  const auto value = [](const std::string& key) { return std::stod(key); };
  EXPECT_TRUE(std::ranges::is_sorted(Sorted("-n", keys), {}, value));
  EXPECT_TRUE(std::ranges::is_sorted(Sorted("-nr", keys), std::greater(), value));
  const std::string nines(255, '9');
  const std::string longer(256, '1');
  EXPECT_THAT(Sorted("-n", {longer, "x", "-" + nines, nines, "-" + longer}),
              ElementsAre("-" + longer, "-" + nines, "x", nines, longer));
}

TEST(StreamingKeys, MissingFieldsComeFirstAndTiesGoByTheWholeKey) {
  const std::string with_nul("a,x\0", 4);
  const Texts keys = {"b,x", with_nul, "c", "a,xy", "a,x"};
  EXPECT_THAT(Sorted("-k2,2", keys), ElementsAre("c", "a,x", "b,x", with_nul, "a,xy"));
  EXPECT_THAT(Sorted("-k2,2r", keys), ElementsAre("a,xy", with_nul, "a,x", "b,x", "c"));
}

TEST(StreamingKeys, OptionsThatHadoopWouldMisreadAreRefused) {
  for (const char* options : {"-rn", "k1", "-k0", "-k1.0", "-k1,", "-k1,1f", "-k1,2,3"}) {
    EXPECT_FALSE(KeyFields::Parse(options, "\t")) << options;
  }
}

TEST(StreamingSettings, AssignmentsReadBack) {
  std::mt19937 random(3);
  for (int round = 0; round < 500; ++round) {
    Assignments given;
    for (int i = 0; i < round % 4; ++i)
      given[RandomText(random, "n=\\\n", 4)] = RandomText(random, "n=\\\n", 4);
    ASSERT_EQ(ParseAssignments(PrintAssignments(given)), given);
  }
}

TEST(StreamingSettings, CommandsAreCutAtSpacesAndQuotes) {
  EXPECT_THAT(SplitCommand(R"( awk  -F'\t' "{ print 'x' }" '' a|b)"),
              ElementsAre("awk", "-F", "\\t", "{ print 'x' }", "a|b"));
  EXPECT_THAT(SplitCommand("echo 'open end"), ElementsAre("echo", "open end"));
}

// Keeps each buffer's first record of a key.
struct FirstOfEach {
  using Key = std::string_view;
  using Value = std::string_view;
  static constexpr bool kSortBuffer = true;

  void Map(std::string_view line, mr::Emitter<FirstOfEach>& out) {
    if (!buffer) buffer.emplace(200);
    const auto [key, value] = Cut().Apply(line);
    while (!buffer->Add(key, value)) EndMap(out);
  }
  void EndMap(mr::Emitter<FirstOfEach>& out) {
    std::string_view last;
    buffer->Drain([&](Key key, Value value) {
      if (std::exchange(last, key) != key) out.Emit(key, value);
    });
  }

  std::optional<mr::SortBuffer> buffer;
};

TEST(SortBuffer, SortsStablyAndFillsAtItsLimit) {
  const std::string input = "b\t1\na\t2\nb\t3\na\t4\nb\t5\na\t6\nb\t7\nb\t8\n";
  EXPECT_EQ(mr::Test<FirstOfEach>().Input(input).Output(), "a\t2\nb\t1\nb\t7\n");
}

}  // namespace
}  // namespace millrace::streaming
