#pragma once

// rpm has kept its headers in three kinds of database. Each reader hands them over one by one; damage is a FormatError.

#include <functional>

#include "base/util/source.hpp"

namespace gfxstack::inventory {

using HeaderHandler = std::function<void(util::Bytes header)>;

// rpmdb.sqlite: Fedora, and RHEL from 9.
bool starts_sqlite(util::Bytes head);
void read_sqlite_headers(const util::Source& database, const HeaderHandler& handle);

// Packages.db: SUSE.
bool starts_ndb(util::Bytes head);
void read_ndb_headers(const util::Source& database, const HeaderHandler& handle);

// Packages: RHEL up to 8, and so manylinux_2_28.
bool starts_berkeley_hash(util::Bytes head);
void read_berkeley_headers(const util::Source& database, const HeaderHandler& handle);

}  // namespace gfxstack::inventory
