#include "tests/unit/engine/jobs/pairs.h"

struct Rank {
  using Key = std::string_view;
  using Value = std::string_view;
  static constexpr bool kTotalOrder = true;

  void Map(std::string_view line, mr::Emitter<Rank>& out) {
    const auto [key, value] = SplitPair(line);
    out.Emit(key, value);
  }

  void Write(Key key, Value value, mr::Output& out) { out.Write(out.rank(), key, value); }
};

MR_JOB(Rank, "rank", "Numbers the records in key order.");
