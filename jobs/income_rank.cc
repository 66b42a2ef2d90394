// A descending key, exact money, and state that lasts through a task.
#include <mr/job.h>
#include <mr/table.h>

#include <set>

struct IncomeRank {
  // empno, name, job, manager, hired, salary, commission, deptno
  using Input = mr::Table<mr::Skip, std::string_view, mr::Skip, mr::Skip, mr::Skip, mr::Decimal,
                          std::optional<mr::Decimal>, mr::Skip>;
  using Key = mr::Desc<mr::Decimal>;
  using Value = std::string_view;
  static constexpr bool kTotalOrder = true;

  mr::Param<uint64_t> top{"top", "How many people to keep; 0 keeps all.", 0};
  std::multiset<mr::Decimal> best;  // This map's `top` highest incomes so far.

  void Map(std::string_view name, mr::Decimal salary, std::optional<mr::Decimal> commission,
           mr::Emitter<IncomeRank>& out) {
    const mr::Decimal income = salary + commission.value_or(0);
    if (*top == 0 || MayReachTop(income)) out.Emit(income, name);
  }

  // Whoever has `top` people ahead of them within one map need not be sent on.
  bool MayReachTop(mr::Decimal income) {
    if (best.size() == *top) {
      if (income <= *best.begin()) return false;
      best.erase(best.begin());
    }
    best.insert(income);
    return true;
  }

  void Write(const Key& income, Value name, mr::Output& out) {
    if (*top == 0 || out.rank() <= *top) out.Write(name, income);
  }
};

MR_JOB(IncomeRank, "income-rank", "Lists employees by salary plus commission, highest first.");
