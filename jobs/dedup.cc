// A key with no value. Combine has nothing to fold, but it leaves one record of each key.
#include <mr/job.h>

struct Dedup {
  using Key = std::string_view;

  void Map(std::string_view line, mr::Emitter<Dedup>& out) { out.Emit(line); }

  static void Combine(mr::None& /*total*/, mr::None /*more*/) {}
};

MR_JOB(Dedup, "dedup", "Keeps each distinct line once.");
