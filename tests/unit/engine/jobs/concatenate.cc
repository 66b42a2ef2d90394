#include "tests/unit/engine/jobs/pairs.h"

struct Concatenate {
  using Key = std::string_view;
  using Value = std::string;

  void Map(std::string_view line, mr::Emitter<Concatenate>& out) {
    const auto [key, value] = SplitPair(line);
    out.Emit(key, std::string(value) + ',');
  }

  static void Combine(Value& all, const Value& more) { all += more; }
};

MR_JOB(Concatenate, "concatenate", "Lists each key's values, by a fold whose order matters.");
