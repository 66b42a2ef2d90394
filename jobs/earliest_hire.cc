// A map-side join against a side file, and a value of the job's own type.
#include <mr/job.h>
#include <mr/lookup.h>

struct EarliestHire {
  // empno, name, job, manager, hired, salary, commission, deptno
  using Input = mr::Table<mr::Skip, std::string_view, mr::Skip, mr::Skip, mr::Date, mr::Skip,
                          mr::Skip, int64_t>;
  // A department's name and number, since two may share a name.
  using Key = std::pair<std::string_view, int64_t>;
  struct Value {
    mr::Date hired;
    std::vector<std::string> names;
    auto Fields() { return std::tie(hired, names); }
  };

  mr::Lookup<int64_t, std::string_view, mr::Skip> departments{"departments",
                                                              "Rows of deptno, name and city."};

  void Map(std::string_view name, mr::Date hired, int64_t deptno, mr::Emitter<EarliestHire>& out) {
    out.Emit({departments.At(deptno), deptno}, {hired, {std::string(name)}});
  }

  // `more` is later in the input than `first`, so ties keep their order.
  static void Combine(Value& first, Value more) {
    if (more.hired < first.hired) {
      first = std::move(more);
    } else if (more.hired == first.hired) {
      for (std::string& name : more.names) first.names.push_back(std::move(name));
    }
  }

  void Reduce(const Key& department, const Value& first, mr::Output& out) {
    for (const std::string& name : first.names) out.Write(department.first, name, first.hired);
  }
};

MR_JOB(EarliestHire, "earliest-hire", "Finds the first person that each department hired.");
