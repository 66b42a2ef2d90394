// Seeded properties of the SDK's codecs, number printing and word splitting.
#include <gtest/gtest.h>
#include <mr/columns.h>
#include <mr/job.h>
#include <sys/mman.h>

#include <cmath>
#include <random>
#include <sstream>

namespace {

std::mt19937_64 dice(1);

struct Visit {
  std::string page;
  int16_t day = 0;

  auto Fields() { return std::tie(page, day); }
  auto operator<=>(const Visit&) const = default;
};

// Values cluster, so that ties and near misses are common.
template <std::integral T>
void Roll(T& value) {
  value = static_cast<T>(static_cast<int64_t>(dice()) >> dice() % 64);
}
void Roll(double& value) {
  const double edges[] = {0.0, -0.0, INFINITY, -INFINITY, 5e-324, -5e-324};
  value =
      dice() % 3 == 0 ? edges[dice() % 6] : std::ldexp(int(dice() % 9) - 4, int(dice() % 9) - 4);
}
void Roll(std::string& text) {
  text.resize(dice() % 4 == 0 ? dice() % 40 : dice() % 4);
  for (char& c : text) c = "\0\1a\xFF"[dice() % 4];
}
void Roll(Visit& visit) {
  Roll(visit.page);
  Roll(visit.day);
}
template <class T>
void Roll(std::vector<T>& list) {
  list.resize(dice() % 3);
  for (T& element : list) Roll(element);
}
template <class... Ts>
void Roll(std::tuple<Ts...>& fields) {
  std::apply([](Ts&... field) { (Roll(field), ...); }, fields);
}

template <class T>
std::string Encode(const T& value, bool last) {
  const size_t size = mr::EncodedSize(value, last);
  std::string bytes(size + 16, '?');
  EXPECT_EQ(mr::Codec<T>::Put(bytes.data(), value, last) - bytes.data(), size);
  return bytes.substr(0, size);
}

template <class T>
class CodecTest : public testing::Test {};

using Types = testing::Types<int8_t, uint16_t, int32_t, int64_t, uint64_t, double, std::string,
                             Visit, std::vector<std::string>, std::tuple<std::string, std::string>,
                             std::tuple<double, std::vector<int8_t>, bool>>;
TYPED_TEST_SUITE(CodecTest, Types);

TYPED_TEST(CodecTest, RoundTripsAndKeepsOrder) {
  using Down = std::pair<mr::Desc<TypeParam>, int>;
  mr::Scratch scratch;
  for (int i = 0; i < 3000 && !this->HasFailure(); ++i) {
    TypeParam a{};
    TypeParam b{};
    Roll(a);
    Roll(b);
    const bool last = i % 2 == 0;
    EXPECT_TRUE(mr::Decode<TypeParam>(Encode(a, last), scratch, last) == a);
    EXPECT_EQ(Encode(a, last) < Encode(b, last), a < b);
    EXPECT_EQ(Encode(a, last) == Encode(b, last), a == b);
    EXPECT_TRUE(mr::Decode<Down>(Encode(Down(a, i), true), scratch) == Down(a, i));
    EXPECT_EQ(Encode(Down(a, 1), true) < Encode(Down(b, 0), true), b < a);
  }
}

TEST(Codec, PutsEveryNanLast) {
  EXPECT_EQ(Encode<double>(NAN, true), Encode<double>(-NAN, true));
  EXPECT_GT(Encode<double>(-NAN, true), Encode<double>(INFINITY, true));
}

TEST(Text, PrintsIntegersAsTheStandardLibraryDoes) {
  const auto check = [](auto value) { ASSERT_EQ(mr::ToString(value), std::to_string(value)); };
  for (uint64_t power = 1, i = 0; i < 20; ++i, power *= 10) {
    check(power);
    check(power - 1);
  }
  check(INT64_MIN);
  check(UINT64_MAX);
  for (int i = 0; i < 100'000; ++i) check(static_cast<int64_t>(dice()) >> i % 64);
}

TEST(Text, PrintsDoublesShortAndPlain) {
  EXPECT_EQ(mr::ToString(std::tuple(0.1, 4.0, 1e21)), "0.1\t4\t1000000000000000000000");
  EXPECT_EQ(std::strtod(mr::ToString(-5e-324).c_str(), nullptr), -5e-324);
}

// The text ends at a page that cannot be read.
TEST(Words, SplitsAsAStreamDoesAndStaysInBounds) {
  constexpr size_t kPage = 64 << 10;
  auto* const pages = static_cast<char*>(
      mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + kPage, kPage, PROT_NONE), 0);
  for (int i = 0; i < 5000; ++i) {
    std::string text(dice() % 300, 'x');
    const size_t gaps = 1 + dice() % (i % 2 == 0 ? 4 : 200);
    for (char& c : text)
      c = dice() % gaps == 0 ? " \t\n\v\f\r"[dice() % 6] : "\0\b\x0E!\x89"[dice() % 5];
    std::vector<std::string> expected;
    std::istringstream stream(text);
    for (std::string word; stream >> word;) expected.push_back(word);

    char* const placed = pages + kPage - text.size() - (i % 3 == 0 ? 0 : dice() % 100);
    text.copy(placed, text.size());
    std::vector<std::string> found;
    for (const std::string_view word : mr::Words({placed, text.size()})) found.emplace_back(word);
    ASSERT_EQ(found, expected);
  }
  munmap(pages, 2 * kPage);
}

TEST(Columns, ReadsIntegersOrRejects) {
  const mr::Columns columns("2-6");
  for (const auto& [line, value] : std::vector<std::pair<std::string, int>>{
           {"x+0317y", 317}, {"x-0011", -11}, {"x12345", 12345}, {"x  -7 ", -7}, {"x +8  ", 8}}) {
    EXPECT_EQ(columns.Integer(line), value) << line;
  }
  for (const char* line : {"x+03a7", "x--011", "x     ", "x1 2 3", "x,0317", "x123"}) {
    EXPECT_THROW(columns.Integer(line), mr::Error) << line;
  }
  for (const char* range : {"0-3", "5-2", "x", "3-", "-3"}) {
    EXPECT_THROW(mr::Columns{range}, mr::Error) << range;
  }
}

}  // namespace
