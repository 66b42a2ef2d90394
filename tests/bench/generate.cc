// mr-generate SHAPE BYTES: prints about that much benchmark input, the same every time.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <string>

namespace {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed * 0xD1342543DE82EF95) {}

  uint64_t Next() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  uint64_t Below(uint64_t limit) { return static_cast<__uint128_t>(Next()) * limit >> 64; }
  // From 1 to `ranks`, with a chance that falls as 1 / rank.
  uint64_t Zipf(double ranks) {
    return std::exp(Below(1ULL << 52) * 0x1p-52 * std::log(ranks + 1));
  }

 private:
  uint64_t state_;
};

struct Generator {
  void Letters(Random& from, size_t count) {
    while (count-- > 0) text += static_cast<char>('a' + from.Below(26));
  }
  void Characters(size_t count) {
    while (count-- > 0) text += static_cast<char>('0' + random.Below(75));
  }
  // As in real text, commoner words are shorter.
  void Word(uint64_t rank) {
    Random spelling(rank);
    Letters(spelling, 1 + std::bit_width(rank) / 4 + spelling.Below(7));
  }
  template <class... Args>
  void Print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text), format, std::forward<Args>(args)...);
  }

  uint64_t size = 0;
  uint64_t line = 0;
  Random random{2027};
  std::string text;
};

void Words(Generator& g) {
  for (uint64_t left = 5 + g.random.Below(12); left > 0; --left) {
    g.Word(g.random.Zipf(1e6));
    if (left > 1) g.text += ' ';
  }
}

void DistinctWords(Generator& g) {
  for (int i = 0; i < 10; ++i) {
    g.Letters(g.random, 9);
    if (i < 9) g.text += ' ';
  }
}

// NOAA's fixed-width layout, with some readings missing or unsound.
void Weather(Generator& g) {
  const int reading = g.random.Below(50) == 0 ? 9999 : static_cast<int>(g.random.Below(900)) - 400;
  g.Print("0029{:06}99999{}{:08}4+64333+023450FM-12+000599999V0202701N015919999999N0000001N9",
          g.random.Below(1'000'000), 1901 + g.random.Below(120), g.random.Below(100'000'000));
  g.Print("{:+05}{}+99999102001ADDGF108991999999999999999999", reading,
          "1111111155492"[g.random.Below(13)]);
}

void Scores(Generator& g) {
  Random name(g.random.Below(100'000));
  g.Letters(name, 5 + name.Below(8));
  const uint64_t tenths = g.random.Below(1001);
  g.Print(" {}.{}", tenths / 10, tenths % 10);
}

// Two draws for each possible address leave 43% of the lines distinct.
void Urls(Generator& g) {
  constexpr uint64_t kMeanSize = 59;
  Random url(g.random.Below(g.size / kMeanSize / 2 + 1));
  g.text += "https://www.";
  g.Word(1000 + url.Zipf(1e5));
  g.text += ".com";
  for (uint64_t folders = 2 + url.Below(4); folders > 0; --folders) {
    g.text += '/';
    g.Word(url.Zipf(1e5));
  }
  g.Print("?id={}", url.Below(10'000'000));
}

const std::map<std::string, std::function<void(Generator&)>> kShapes = {
    {"words", Words},
    {"weather", Weather},
    {"scores", Scores},
    {"urls", Urls},
    {"lines", [](Generator& g) { g.Characters(99); }},
    {"numbers", [](Generator& g) { g.Print("{}", static_cast<int32_t>(g.random.Next())); }},
    {"distinct-words", DistinctWords},
    {"ascending", [](Generator& g) { g.Print("{:010}", g.line), g.Characters(89); }},
    {"descending",
     [](Generator& g) { g.Print("{:010}", 9'999'999'999 - g.line), g.Characters(89); }},
    {"equal", [](Generator& g) { g.text.append(99, 'x'); }},
    {"shared-prefix", [](Generator& g) { g.text.append(89, 'x'), g.Characters(10); }},
    {"huge-lines", [](Generator& g) { g.Characters((1 << 20) - 1); }},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 || !kShapes.contains(argv[1])) {
    fmt::print(stderr, "Usage: mr-generate SHAPE BYTES, where SHAPE is one of:\n");
    for (const auto& [name, shape] : kShapes) fmt::print(stderr, "  {}\n", name);
    return 2;
  }
  const auto& shape = kShapes.at(argv[1]);
  Generator g{.size = std::stoull(argv[2])};
  for (uint64_t written = 0; written < g.size; g.text.clear()) {
    for (; g.text.size() < 1 << 20 && written + g.text.size() < g.size; ++g.line) {
      shape(g);
      g.text += '\n';
    }
    if (std::fwrite(g.text.data(), 1, g.text.size(), stdout) != g.text.size()) return 1;
    written += g.text.size();
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
