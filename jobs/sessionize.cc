// A secondary sort: each user's times stream past in order, however many there are.
#include <mr/job.h>
#include <mr/table.h>

struct Sessionize {
  using Input = mr::Table<std::string_view, mr::Time, mr::Rest>;
  using Key = std::string_view;
  using Value = mr::Time;
  static constexpr bool kSortValues = true;

  mr::Param<double> gap{"gap", "The longest pause within a session, in seconds.", 1800};

  void Map(std::string_view user, mr::Time time, mr::Rest, mr::Emitter<Sessionize>& out) {
    out.Emit(user, time);
  }

  void Reduce(Key user, mr::Values<Value>& times, mr::Output& out) {
    mr::Time start = times.front();
    mr::Time end = start;
    int64_t events = 0;
    for (const mr::Time time : times) {
      if (events > 0 && time.SecondsSince(end) > *gap) {
        out.Write(user, start, end, events);
        start = time;
        events = 0;
      }
      end = time;
      ++events;
    }
    out.Write(user, start, end, events);
  }
};

MR_JOB(Sessionize, "sessionize",
       "Groups each user's events into sessions, in rows of user and time.");
