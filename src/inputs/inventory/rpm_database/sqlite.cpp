// SQLite reads the database through a "virtual file system" that offers it one Source, so that it needs neither a path
// nor room in memory for the whole.

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstring>

#include "inputs/binary/rpm_header.hpp"
#include "inputs/inventory/rpm_database/rpm_database.hpp"

namespace gfxstack::inventory {
namespace {

constexpr const char* kFileSystemName = "gfxstack-source";

struct Reading {
  const util::Source& source;
  std::exception_ptr failure;  // it cannot be thrown through C
};

// SQLite calls back on the thread that called it.
thread_local Reading* reading = nullptr;

int read_bytes(sqlite3_file* /*file*/, void* buffer, int count, sqlite3_int64 offset) try {
  const auto wanted = static_cast<std::size_t>(count);
  const std::uint64_t start = std::min(static_cast<std::uint64_t>(offset), reading->source.size());
  const std::string bytes = reading->source.read(start, std::min(wanted, reading->source.size() - start), "a page");
  std::memset(buffer, 0, wanted);
  return bytes.copy(static_cast<char*>(buffer), wanted) == wanted ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
} catch (...) {
  reading->failure = std::current_exception();
  return SQLITE_IOERR_READ;
}

// An immutable file is never locked, journalled or written, so the other methods are not called.
constexpr sqlite3_io_methods kFileMethods{
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = read_bytes,
    .xFileSize =
        [](sqlite3_file*, sqlite3_int64* size) {
          *size = static_cast<sqlite3_int64>(reading->source.size());
          return SQLITE_OK;
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 4096; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; },
};

int register_file_system() {
  static sqlite3_vfs system = *sqlite3_vfs_find(nullptr);
  system.zName = kFileSystemName;
  system.xOpen = [](sqlite3_vfs*, const char*, sqlite3_file* file, int flags, int*) {
    file->pMethods = (flags & SQLITE_OPEN_MAIN_DB) != 0 ? &kFileMethods : nullptr;
    return file->pMethods != nullptr ? SQLITE_OK : SQLITE_CANTOPEN;
  };
  return sqlite3_vfs_register(&system, 0);
}

}  // namespace

bool starts_sqlite(util::Bytes head) { return head.starts_with("SQLite format 3"); }

void read_sqlite_headers(const util::Source& database, const HeaderHandler& handle) {
  static const int kRegistered = register_file_system();
  if (kRegistered != SQLITE_OK) throw util::Error("SQLite cannot start");
  Reading this_one{database};
  reading = &this_one;

  sqlite3* opened = nullptr;
  int status = sqlite3_open_v2("/rpmdb", &opened, SQLITE_OPEN_READONLY, kFileSystemName);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection(opened, sqlite3_close);
  sqlite3_stmt* prepared = nullptr;
  if (status == SQLITE_OK) {
    // The schema is a stranger's, and a view could compute for ever.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH,
                  static_cast<int>(std::min(database.size(), binary::RpmHeader::kLargest)));
    sqlite3_exec(opened, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr);
    status = sqlite3_prepare_v2(opened, "SELECT blob FROM Packages", -1, &prepared, nullptr);
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> query(prepared, sqlite3_finalize);

  // Pages that are shared or loop would give more than the file holds.
  std::uint64_t unread = database.size();
  while (query && (status = sqlite3_step(prepared)) == SQLITE_ROW) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(prepared, 0));
    const auto size = static_cast<std::size_t>(sqlite3_column_bytes(prepared, 0));
    if (size == 0 || size > unread) throw util::FormatError("the rpm database is damaged");
    unread -= size;
    handle({bytes, size});
  }
  if (this_one.failure) std::rethrow_exception(this_one.failure);
  if (status != SQLITE_DONE)
    throw util::FormatError(fmt::format("the rpm database is damaged ({})", sqlite3_errmsg(opened)));
}

}  // namespace gfxstack::inventory
