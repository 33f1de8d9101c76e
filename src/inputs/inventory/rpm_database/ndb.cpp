// rpm's own "ndb", little-endian. Pages of 4096 bytes at the start hold slots of 16 bytes:
//
//   the first two   "RpmP", u32 version, u32 generation, u32 number of these pages, ...
//   each other      "Slot", u32 package (0 if free), u32 offset, u32 size; both in blocks of 16 bytes
//   at that offset  "BlbS", u32 package, u32 generation, u32 size, the header

#include "inputs/binary/rpm_header.hpp"
#include "inputs/inventory/rpm_database/rpm_database.hpp"

namespace gfxstack::inventory {
namespace {

constexpr std::uint64_t kPageSize = 4096;
constexpr std::uint64_t kBlockSize = 16;
constexpr std::uint64_t kMostSlotPages = 4096;
constexpr std::string_view kNdbDatabase = "a part of the rpm database";

void require_of_ndb(bool sound) {
  if (!sound) throw util::FormatError("the rpm database is damaged");
}

}  // namespace

bool starts_ndb(util::Bytes head) { return head.starts_with("RpmP"); }

void read_ndb_headers(const util::Source& database, const HeaderHandler& handle) {
  const std::uint64_t pages = util::Cursor(database.read(12, 4, kNdbDatabase), kNdbDatabase).u32();
  require_of_ndb(pages <= kMostSlotPages);
  const std::string table = database.read(0, pages * kPageSize, kNdbDatabase);
  std::uint64_t unread = database.size();  // slots that overlap must not multiply the work
  util::Cursor slots(table, kNdbDatabase);
  for (slots.skip(2 * kBlockSize); !slots.empty();) {
    require_of_ndb(slots.take(4) == "Slot");
    const std::uint32_t package = slots.u32();
    const std::uint64_t offset = slots.u32() * kBlockSize;
    slots.skip(4);
    if (package == 0) continue;
    const std::string start = database.read(offset, kBlockSize, kNdbDatabase);
    util::Cursor blob(start, kNdbDatabase);
    require_of_ndb(blob.take(4) == "BlbS" && blob.u32() == package);
    const std::uint32_t size = blob.skip(4).u32();
    require_of_ndb(size <= std::min(unread, binary::RpmHeader::kLargest));
    unread -= size;
    handle(database.read(offset + kBlockSize, size, kNdbDatabase));
  }
}

}  // namespace gfxstack::inventory
