// A .rpm file, a database of any of the three kinds, or else one header.

#include "inputs/binary/rpm_header.hpp"
#include "inputs/image/package.hpp"
#include "inputs/inventory/rpm_database/rpm_database.hpp"

namespace {

using namespace gfxstack;

void read_header(util::Bytes bytes) {
  const binary::RpmHeader header(bytes);
  std::uint64_t budget = 16 * util::kMiB;
  header.name();
  header.version();
  header.paths(budget);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  const util::Bytes bytes(data, size);
  const util::SourcePtr source = util::source_of(bytes);
  image::Meter meter{0};
  if (image::starts_rpm(bytes)) {
    image::open_rpm(source).layers.front().read([](const image::Entry&, const util::Content*) {}, meter);
  } else if (inventory::starts_sqlite(bytes)) {
    inventory::read_sqlite_headers(*source, read_header);
  } else if (inventory::starts_ndb(bytes)) {
    inventory::read_ndb_headers(*source, read_header);
  } else if (inventory::starts_berkeley_hash(bytes)) {
    inventory::read_berkeley_headers(*source, read_header);
  } else {
    read_header(bytes);
  }
  return 0;
} catch (const util::Error&) {
  return 0;
}
