#include "tests/unit/engine/jobs/pairs.h"

struct Collect {
  using Key = std::string_view;
  using Value = std::string_view;
  static constexpr bool kTotalOrder = true;

  void Map(std::string_view line, mr::Emitter<Collect>& out) {
    const auto [key, value] = SplitPair(line);
    out.Emit(key, value);
  }

  void Reduce(Key key, mr::Values<Value>& values, mr::Output& out) {
    std::string all;
    for (const Value value : values) all.append(value).push_back(',');
    out.Write(key, all);
  }
};

MR_JOB(Collect, "collect", "Lists each key's values.");
