// Parameters with defaults, fixed-width fields, and a counter.
#include <mr/columns.h>
#include <mr/job.h>

struct MaxTemperature {
  using Key = int64_t;
  using Value = int64_t;
  static constexpr Value kMissing = 9999;

  mr::Param<std::string> year_at{"year", "The year's columns, counting bytes from 1.", "16-19"};
  mr::Param<std::string> temperature_at{"temperature", "The temperature's columns.", "88-92"};
  mr::Param<std::string> quality_at{"quality", "The quality's column. None in other layouts.",
                                    year_at.given() || temperature_at.given() ? "" : "93"};
  mr::Columns year{*year_at};
  mr::Columns temperature{*temperature_at};
  mr::Columns quality{*quality_at};
  mr::Counter left_out{"readings left out"};

  void Map(std::string_view line, mr::Emitter<MaxTemperature>& out) {
    if (mr::IsBlank(line)) return;
    const Key key = year.Integer(line);
    const Value reading = temperature.Integer(line);
    if (reading != kMissing && (quality.empty() || IsSound(quality.Text(line)[0]))) {
      out.Emit(key, reading);
    } else {
      ++left_out;
    }
  }

  static bool IsSound(char code) {
    return code == '0' || code == '1' || code == '4' || code == '5' || code == '9';
  }

  static void Combine(Value& most, Value more) { most = more > most ? more : most; }
};

MR_JOB(MaxTemperature, "max-temperature", "Finds each year's highest reading in NOAA ISD lines.");
