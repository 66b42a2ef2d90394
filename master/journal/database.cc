#include "master/journal/database.h"

#include <absl/cleanup/cleanup.h>
#include <sqlite3.h>

namespace millrace {
namespace {

int Bind(sqlite3_stmt* statement, int position, const Database::Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, position, *number);
  }
  const auto bytes = std::get<std::string_view>(value);
  return sqlite3_bind_blob64(statement, position, bytes.data(), bytes.size(), SQLITE_STATIC);
}

}  // namespace

int64_t Database::Row::Integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Database::Row::Bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

absl::StatusOr<Database> Database::Open(const std::string& path) {
  sqlite3* connection = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database(connection, path);
  if (code != SQLITE_OK) return database.LastError();
  return database;
}

absl::StatusOr<sqlite3_stmt*> Database::Compile(const char* sql) {
  auto& remembered = statements_[sql];
  if (remembered == nullptr) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) {
      return LastError();
    }
    remembered.reset(statement);
  }
  return remembered.get();
}

absl::Status Database::Run(const char* sql, std::initializer_list<Value> values,
                           absl::FunctionRef<void(const Row&)> take_row) {
  ASSIGN_OR_RETURN(sqlite3_stmt* const statement, Compile(sql));
  const absl::Cleanup reset = [&] { sqlite3_reset(statement); };
  int position = 0;
  for (const Value& value : values) {
    if (Bind(statement, ++position, value) != SQLITE_OK) return LastError();
  }
  int code;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) take_row(Row(statement));
  return code == SQLITE_DONE ? absl::OkStatus() : LastError();
}

absl::StatusOr<int64_t> Database::Integer(const char* sql, std::initializer_list<Value> values) {
  int64_t number = 0;
  RETURN_IF_ERROR(Run(sql, values, [&](const Row& row) { number = row.Integer(0); }));
  return number;
}

absl::Status Database::Transact(absl::FunctionRef<absl::Status()> work) {
  RETURN_IF_ERROR(Run("BEGIN IMMEDIATE"));
  absl::Status status = work();
  if (status.ok()) status = Run("COMMIT");
  // Some errors have rolled back already, and then this fails harmlessly.
  if (!status.ok()) Run("ROLLBACK").IgnoreError();
  return status;
}

absl::Status Database::LastError() const {
  const bool locked = sqlite3_errcode(connection_.get()) == SQLITE_BUSY;
  return {locked ? absl::StatusCode::kAborted : absl::StatusCode::kInternal,
          fmt::format("cannot use {}: {}", path_, sqlite3_errmsg(connection_.get()))};
}

}  // namespace millrace
