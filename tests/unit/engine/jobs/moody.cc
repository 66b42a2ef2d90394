#include <mr/job.h>

#include <stdexcept>

namespace {
int attempts_seen = 0;
}

// Does what each line says.
struct Moody {
  using Key = std::string_view;
  mr::Param<int> partition{"partition", "Where every key goes.", 0};

  void BeginMap(mr::Emitter<Moody>& out) { out.Emit("attempt " + mr::ToString(++attempts_seen)); }

  void Map(std::string_view line, mr::Emitter<Moody>& out) {
    if (line == "reject") mr::Reject("told to reject");
    if (line == "refuse") mr::Refuse("try --something");
    if (line == "throw") throw std::runtime_error("told to throw");
    if (line.starts_with("count ")) ++mr::Counter(line.substr(6));
    if (line.starts_with("name ")) mr::NamedOutput(line.substr(5)).Write(mr::CurrentOffset());
    if (line.starts_with("emit ")) out.Emit(line.substr(5));
  }

  int Partition(Key /*key*/, int /*reducers*/) { return *partition; }
};

MR_JOB(Moody, "moody", "Tries the engine's services.");
