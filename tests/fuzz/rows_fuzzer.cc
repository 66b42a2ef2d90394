// Feeds any text to the row reader. It must not crash, and must read the same rows, or fail as
// well, when each line is a map of its own.
#include <mr/table.h>
#include <mr/testing.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace {

template <class Table>
struct Echo {
  using Input = Table;
  void Map(std::string_view name, mr::Decimal number, mr::Output& out) { out.Write(name, number); }
};

struct EchoEveryType {
  using Input = mr::Table<int64_t, mr::Date, std::optional<double>, mr::Time, mr::Rest>;
  void Map(int64_t id, mr::Date date, std::optional<double> real, mr::Time time,
           std::string_view rest, mr::Output& out) {
    out.Write(id, date, real.value_or(0), time, rest);
  }
};

}  // namespace

// The first byte picks the table and the options.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const mr::TestRun tables[] = {mr::Test<Echo<mr::Table<std::string_view, mr::Decimal>>>(),
                                mr::Test<Echo<mr::RepeatingTable<std::string_view, mr::Decimal>>>(),
                                mr::Test<EchoEveryType>()};
  mr::TestRun run = tables[data[0] % 4 % 3];
  run.Input(std::string(data + 1, data + size));
  if ((data[0] & 4) != 0) run.SkipBadRecords(1000);
  if ((data[0] & 8) != 0) run.DecimalMark(",");
  if ((data[0] & 16) != 0) run.Header(1);
  const bool multiline = (data[0] & 32) != 0;
  if (multiline) run.Multiline();

  const mr::TestResult whole = run.Run();
  if (multiline) return 0;  // Such a file is never cut.
  const mr::TestResult cut = run.RecordsPerMap(1).Run();
  if (whole.error.empty() != cut.error.empty() || whole.output != cut.output) {
    fprintf(stderr, "whole: %s%s\ncut: %s%s\n", whole.output.c_str(), whole.error.c_str(),
            cut.output.c_str(), cut.error.c_str());
    abort();
  }
  return 0;
}
