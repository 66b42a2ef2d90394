#include <mr/job.h>

struct Lengths {
  using Key = mr::Desc<int64_t>;
  static constexpr bool kTotalOrder = true;

  void Map(std::string_view line, mr::Emitter<Lengths>& out) {
    out.Emit(static_cast<int64_t>(line.size()) - 3);
  }
};

MR_JOB(Lengths, "lengths", "Sorts one-word records: each line's length less 3, longest first.");
