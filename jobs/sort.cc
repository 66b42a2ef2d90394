// Total order: the engine samples the keys and gives each reducer a range of them.
#include <mr/job.h>

struct Sort {
  using Key = std::string_view;
  static constexpr bool kTotalOrder = true;

  void Map(std::string_view line, mr::Emitter<Sort>& out) { out.Emit(line); }
};

MR_JOB(Sort, "sort", "Sorts lines by their bytes.");
