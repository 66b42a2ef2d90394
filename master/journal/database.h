// SQLite, as far as the journal needs it.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "common/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace millrace {

// For one thread at a time. A file that another connection has locked gives kAborted.
class Database {
 public:
  // A string is stored as a blob.
  using Value = std::variant<int64_t, std::string_view>;

  // Valid only during the call that it is passed to.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    int64_t Integer(int column) const;
    std::string_view Bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  // Creates the file if it is missing. ":memory:" is a database with no file.
  static absl::StatusOr<Database> Open(const std::string& path);

  // Runs one statement. `sql` must be a literal, because it is compiled once and then remembered.
  absl::Status Run(
      const char* sql, std::initializer_list<Value> values = {},
      absl::FunctionRef<void(const Row&)> take_row = [](const Row&) {});
  // The first column of a query's one row.
  absl::StatusOr<int64_t> Integer(const char* sql, std::initializer_list<Value> values = {});
  // Keeps all that `work` does if it succeeds, and otherwise none.
  absl::Status Transact(absl::FunctionRef<absl::Status()> work);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  Database(sqlite3* connection, std::string path)
      : connection_(connection), path_(std::move(path)) {}

  absl::StatusOr<sqlite3_stmt*> Compile(const char* sql);
  absl::Status LastError() const;

  std::unique_ptr<sqlite3, Closer> connection_;
  absl::flat_hash_map<const void*, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
  std::string path_;
};

}  // namespace millrace
