#include "master/chores.h"

#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "common/input_format.h"
#include "common/storage/storage.h"
#include "master/job_spec.h"
#include "master/planner/planner.h"

namespace millrace {
namespace {

constexpr char kBadRecordsName[] = "_bad_records";

// By now all of the job's work is at stake, so a store that is away is worth a short wait.
absl::Status Persist(const auto& step) {
  absl::Status status = step();
  for (int seconds = 1; seconds <= 8 && absl::IsUnavailable(status); seconds *= 2) {
    absl::SleepFor(absl::Seconds(seconds));
    status = step();
  }
  return status;
}

void NoteLargestUncutFile(pb::Change::Planned& planned) {
  for (const pb::Split& split : planned.splits()) {
    for (const pb::Piece& piece : split.pieces()) {
      if (piece.length() > planned.largest_uncut_file().length() &&
          !CanCut(piece.path(), planned.spec().settings().input())) {
        *planned.mutable_largest_uncut_file() = piece;
      }
    }
  }
}

// The output is reserved last, so that a refusal leaves nothing to clear away.
absl::Status PlanAndReserve(Storage& storage, const Chore& chore, pb::Change::Planned& planned) {
  ASSIGN_OR_RETURN(pb::JobSpec spec, CompleteSpec(chore.spec, chore.info, chore.slot_memory));
  ASSIGN_OR_RETURN(Plan plan, PlanJob(spec, chore.info, chore.slots));
  ASSIGN_OR_RETURN(*planned.mutable_staging(), storage.Reserve(chore.job_id, spec, nullptr));
  spec.set_reducers(plan.reducers);
  spec.set_split_size(plan.split_size);
  *planned.mutable_spec() = std::move(spec);
  planned.set_sampled(chore.info.total_order() && plan.reducers > 1);
  for (pb::Split& split : plan.splits) *planned.add_splits() = std::move(split);
  planned.set_input_bytes(plan.input_size);
  planned.set_input_files(plan.input_files);
  planned.mutable_notes()->Add(plan.notes.begin(), plan.notes.end());
  NoteLargestUncutFile(planned);
  return absl::OkStatus();
}

absl::Status ListBadRecords(Storage& storage, const Chore& chore, pb::Receipt& receipt) {
  ASSIGN_OR_RETURN(const auto writer,
                   storage.Stage(chore.staging, chore.attempt_id, kBadRecordsName));
  RETURN_IF_ERROR(writer->Write(absl::StrJoin(chore.bad_records, "\n") + "\n"));
  ASSIGN_OR_RETURN(receipt, writer->Close());
  return absl::OkStatus();
}

absl::Status DoOn(Storage& storage, const Chore& chore, pb::Change& answer) {
  switch (chore.kind) {
    case Chore::Kind::kPlan:
      return PlanAndReserve(storage, chore, *answer.mutable_planned());
    case Chore::Kind::kResume:
      return Persist(
          [&] { return storage.Reserve(chore.job_id, chore.spec, &chore.staging).status(); });
    case Chore::Kind::kListBadRecords:
      return ListBadRecords(storage, chore, *answer.mutable_bad_records());
    case Chore::Kind::kCommit:
      return Persist([&] { return storage.Commit(chore.staging, chore.receipts); });
    case Chore::Kind::kAbort:
      return storage.Abort(chore.staging);
  }
  return absl::InternalError("unknown chore");
}

}  // namespace

absl::StatusOr<pb::Change> DoChore(const Chore& chore) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(chore.spec.output()));
  pb::Change answer;
  RETURN_IF_ERROR(DoOn(*storage, chore, answer));
  return answer;
}

}  // namespace millrace
