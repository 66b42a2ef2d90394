// With no Key there is no reduce step: Map writes the output itself.
#include <mr/job.h>

struct Grep {
  mr::Param<std::string> text{"pattern", "A regular expression, in RE2's syntax."};
  mr::Pattern pattern{*text};

  void Map(std::string_view line, mr::Output& out) {
    if (pattern.Search(line)) out.Write(line);
  }
};

MR_JOB(Grep, "grep", "Keeps the lines that match a pattern, in input order.");
