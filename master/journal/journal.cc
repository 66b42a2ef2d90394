#include "master/journal/journal.h"

#include <fcntl.h>
#include <unistd.h>

namespace millrace {
namespace {

// Raise it, here and in kSchema, with any change that an older master would misread.
constexpr int64_t kSchemaVersion = 1;
constexpr const char* kSchema[] = {
    "CREATE TABLE master (incarnation INTEGER)",
    "INSERT INTO master VALUES (0)",
    // Each body is a pb::Changes. Rows are in the order of their writing, as in the tables below.
    "CREATE TABLE changes (job BLOB, body BLOB)",
    "CREATE INDEX changes_by_job ON changes (job)",
    "CREATE TABLE unfinished (job BLOB UNIQUE)",
    // `size` counts all that is kept for the job. `brief` and `status` are each a pb::JobStatus.
    "CREATE TABLE history (job BLOB UNIQUE, size INTEGER, brief BLOB, status BLOB)",
    "PRAGMA user_version = 1",
};

}  // namespace

absl::StatusOr<std::unique_ptr<Journal>> Journal::Open(const Options& options) {
  ASSIGN_OR_RETURN(Database database,
                   Database::Open(options.path.empty() ? ":memory:" : options.path));
  std::unique_ptr<Journal> journal(new Journal(options, std::move(database)));
  const absl::MutexLock lock(&journal->mutex_);
  const absl::Status prepared = journal->Prepare();
  if (absl::IsAborted(prepared)) {
    return Invalid("another master is using {}; stop it, or give this one its own --state-dir",
                   options.path);
  }
  RETURN_IF_ERROR(prepared);
  if (!options.path.empty()) {
    ASSIGN_OR_RETURN(journal->write_ahead_log_, File::Open(options.path + "-wal", O_RDONLY));
  }
  return journal;
}

absl::Status Journal::Prepare() {
  for (const char* setting :
       {"PRAGMA locking_mode = EXCLUSIVE", "PRAGMA journal_mode = WAL", "PRAGMA synchronous = FULL",
        "PRAGMA wal_autocheckpoint = 4000", "PRAGMA journal_size_limit = 33554432"}) {
    RETURN_IF_ERROR(database_.Run(setting));
  }
  RETURN_IF_ERROR(database_.Transact([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const int64_t version, database_.Integer("PRAGMA user_version"));
    if (version == 0) {
      for (const char* statement : kSchema) RETURN_IF_ERROR(database_.Run(statement));
    } else if (version != kSchemaVersion) {
      return Invalid(
          "{} has schema version {}, and this master reads only version {}; run the master that "
          "wrote it, or move the file away to start with no jobs",
          options_.path, version, kSchemaVersion);
    }
    ASSIGN_OR_RETURN(
        incarnation_,
        database_.Integer("UPDATE master SET incarnation = incarnation + 1 RETURNING incarnation"));
    return absl::OkStatus();
  }));
  // From here on SQLite syncs only round its checkpoints, and Sync covers what lies after the last.
  return database_.Run("PRAGMA synchronous = NORMAL");
}

absl::Status Journal::Write(const std::map<std::string, pb::Changes>& changes,
                            const std::vector<Summary>& finished) {
  if (changes.empty() && finished.empty()) return absl::OkStatus();
  const absl::MutexLock lock(&mutex_);
  return database_.Transact([&]() -> absl::Status {
    for (const auto& [job_id, of_job] : changes) RETURN_IF_ERROR(Append(job_id, of_job));
    for (const Summary& summary : finished) RETURN_IF_ERROR(Finish(summary));
    return finished.empty() ? absl::OkStatus() : TrimHistory();
  });
}

absl::Status Journal::Append(const std::string& job_id, const pb::Changes& changes) {
  if (changes.changes(0).has_submitted()) {
    RETURN_IF_ERROR(database_.Run("INSERT INTO unfinished VALUES (?)", {job_id}));
  }
  return database_.Run("INSERT INTO changes VALUES (?, ?)", {job_id, changes.SerializeAsString()});
}

absl::Status Journal::Finish(const Summary& summary) {
  const std::string& job_id = summary.full.id();
  RETURN_IF_ERROR(database_.Run("DELETE FROM unfinished WHERE job = ?", {job_id}));
  return database_.Run(
      "INSERT INTO history SELECT ?1, sum(length(body)) + length(?3), ?2, ?3 "
      "FROM changes WHERE job = ?1",
      {job_id, summary.brief.SerializeAsString(), summary.full.SerializeAsString()});
}

// The newest job stays whatever its size, since its client has yet to learn how it ended.
absl::Status Journal::TrimHistory() {
  std::vector<std::string> old;
  int jobs = 0;
  int64_t bytes = 0;
  RETURN_IF_ERROR(database_.Run(
      "SELECT job, size FROM history ORDER BY rowid DESC", {}, [&](const Database::Row& row) {
        bytes += row.Integer(1);
        ++jobs;
        if (jobs > 1 && (jobs > options_.max_history_jobs || bytes > options_.max_history_bytes)) {
          old.emplace_back(row.Bytes(0));
        }
      }));
  for (const std::string& job_id : old) RETURN_IF_ERROR(Drop(job_id));
  return absl::OkStatus();
}

absl::Status Journal::Drop(const std::string& job_id) {
  RETURN_IF_ERROR(database_.Run("DELETE FROM history WHERE job = ?", {job_id}));
  return database_.Run("DELETE FROM changes WHERE job = ?", {job_id});
}

absl::Status Journal::Erase(const std::string& job_id) {
  const absl::MutexLock lock(&mutex_);
  return database_.Transact([&] { return Drop(job_id); });
}

absl::Status Journal::Sync() const {
  if (options_.path.empty() || fdatasync(write_ahead_log_.fd()) == 0) return absl::OkStatus();
  return SystemError("cannot sync {}", write_ahead_log_.path());
}

absl::StatusOr<std::vector<std::string>> Journal::Unfinished() {
  const absl::MutexLock lock(&mutex_);
  std::vector<std::string> ids;
  RETURN_IF_ERROR(database_.Run("SELECT job FROM unfinished ORDER BY rowid", {},
                                [&](const Database::Row& row) { ids.emplace_back(row.Bytes(0)); }));
  return ids;
}

absl::Status Journal::Read(const char* sql, const std::string& job_id,
                           google::protobuf::Message& message) {
  std::string joined;  // Encoded messages, end to end, read as their merge.
  {
    const absl::MutexLock lock(&mutex_);
    RETURN_IF_ERROR(
        database_.Run(sql, {job_id}, [&](const Database::Row& row) { joined += row.Bytes(0); }));
  }
  if (joined.empty()) {
    return absl::NotFoundError(
        fmt::format("there is no job '{}'; 'mr-ctl jobs' lists them", job_id.substr(0, 100)));
  }
  if (message.ParseFromString(joined)) return absl::OkStatus();
  return absl::DataLossError(
      fmt::format("the record of {} in {} is damaged", job_id, options_.path));
}

absl::StatusOr<pb::Changes> Journal::ReadChanges(const std::string& job_id) {
  pb::Changes changes;
  RETURN_IF_ERROR(Read("SELECT body FROM changes WHERE job = ? ORDER BY rowid", job_id, changes));
  return changes;
}

absl::StatusOr<pb::JobStatus> Journal::ReadStatus(const std::string& job_id) {
  pb::JobStatus status;
  RETURN_IF_ERROR(Read("SELECT status FROM history WHERE job = ?", job_id, status));
  return status;
}

absl::StatusOr<pb::JobList> Journal::ReadHistory(uint32_t offset, uint32_t limit) {
  const absl::MutexLock lock(&mutex_);
  pb::JobList list;
  ASSIGN_OR_RETURN(const int64_t total, database_.Integer("SELECT count(*) FROM history"));
  list.set_total(total);
  RETURN_IF_ERROR(database_.Run("SELECT brief FROM history ORDER BY rowid DESC LIMIT ? OFFSET ?",
                                {int64_t{limit}, int64_t{offset}}, [&](const Database::Row& row) {
                                  list.add_jobs()->ParseFromString(std::string(row.Bytes(0)));
                                }));
  return list;
}

}  // namespace millrace
