#include "worker/engine/pattern.h"

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <random>

namespace millrace {
namespace {

std::string Draw(std::mt19937& random, std::initializer_list<const char*> parts, size_t count) {
  std::string text;
  while (count-- > 0) text += parts.begin()[random() % parts.size()];
  return text;
}

TEST(Pattern, SearchingAheadAgreesWithSearchingEachText) {
  std::mt19937 random(1);
  int matches = 0;
  int misses = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::string expression = Draw(
        random,
        {"a", "b",   "ab",  "é",   ".",   "*",   "+", "?", "|",    "[^a]", "\\s",  "\\n", "^",
         "$", "\\b", "\\B", "\\A", "\\z", "\\[", "[", "]", "(?s)", "(?m)", "(?i)", "\\C", "(a|b )"},
        1 + random() % 5);
    const RE2 plain(expression, RE2::Quiet);
    Pattern pattern(expression);
    ASSERT_EQ(pattern.Check().ok(), plain.ok()) << expression;
    std::string block;
    for (int blocks = 0; plain.ok() && blocks < 2; ++blocks) {
      block.replace(0, block.size(),
                    Draw(random, {"a", "b", "B", "x", "x", "é", " ", "[", "\n", "\r"}, 200));
      pattern.EnterBlock(block);
      for (std::string_view rest = block; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        const std::string_view field = line.substr(random() % (line.size() + 1), random() % 5);
        for (const std::string_view text : {field, line}) {
          const bool expected = RE2::PartialMatch(text, plain);
          ASSERT_EQ(pattern.Search(text, {}), expected) << expression << " in " << text;
          ++(expected ? matches : misses);
        }
      }
    }
  }
  EXPECT_GT(std::min(matches, misses), 10'000);
}

}  // namespace
}  // namespace millrace
