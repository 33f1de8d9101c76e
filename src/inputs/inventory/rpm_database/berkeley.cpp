// A Berkeley DB hash table, in the byte order of the machine that wrote it; only little-endian is read.
//
//   page 0           at 12 the magic, at 20 the size of a page, at 32 the number of the last page
//   every page       at 16 u32 next page, u16 items, u16 bytes used, u8 level, u8 type; content from 26
//   a bucket page    u16 offsets of keys and values in turn, which fill the page from its end. An item is a byte 1 and
//                    its data, or a byte 3, three spare ones, u32 page, u32 size for data in a chain of overflow pages

#include "inputs/binary/rpm_header.hpp"
#include "inputs/inventory/rpm_database/rpm_database.hpp"

namespace gfxstack::inventory {
namespace {

using util::Cursor;

constexpr std::string_view kBerkeleyMagic("\x61\x15\x06\x00", 4);
constexpr std::size_t kPageHeaderSize = 26;
constexpr std::uint8_t kUnsortedBucketPage = 2;
constexpr std::uint8_t kOverflowPage = 7;
constexpr std::uint8_t kBucketPage = 13;
constexpr std::uint8_t kItemInPlace = 1;
constexpr std::uint8_t kItemElsewhere = 3;
constexpr std::string_view kBerkeleyDatabase = "a page of the rpm database";

void require_of_berkeley(bool sound) {
  if (!sound) throw util::FormatError("the rpm database is damaged");
}

class HashTable {
 public:
  explicit HashTable(const util::Source& database) : database_(database) {
    const std::string start = database.read(0, 36, kBerkeleyDatabase);
    page_size_ = Cursor(start, kBerkeleyDatabase).skip(20).u32();
    pages_ = std::uint64_t{Cursor(start, kBerkeleyDatabase).skip(32).u32()} + 1;
    require_of_berkeley(page_size_ >= 512 && page_size_ <= 65536);
    if (pages_ * page_size_ > database.size()) throw util::FormatError("the rpm database is cut short");
    unread_pages_ = pages_;
  }

  void read_values(const HeaderHandler& handle) {
    for (std::uint64_t number = 1; number < pages_; ++number) {
      const auto type =
          Cursor(database_.read(number * page_size_ + kPageHeaderSize - 1, 1, kBerkeleyDatabase), kBerkeleyDatabase)
              .u8();
      if (type == kBucketPage || type == kUnsortedBucketPage) read_bucket(page(number), handle);
    }
  }

 private:
  std::string page(std::uint64_t number) const {
    return database_.read(number * page_size_, page_size_, kBerkeleyDatabase);
  }

  void read_bucket(const std::string& bucket, const HeaderHandler& handle) {
    Cursor offsets(bucket, kBerkeleyDatabase);
    const unsigned items = offsets.skip(20).u16();
    offsets.skip(4);
    for (unsigned pair = 0; pair < items / 2; ++pair) {
      const std::uint16_t key_at = offsets.u16();
      const std::uint16_t value_at = offsets.u16();
      require_of_berkeley(value_at < key_at);
      // Key 0 holds the next free key, not a header.
      if (Cursor(bucket, kBerkeleyDatabase).skip(key_at + 1U).u32() == 0) continue;
      Cursor value(Cursor(bucket, kBerkeleyDatabase).skip(value_at).take(std::size_t{key_at} - value_at),
                   kBerkeleyDatabase);
      const std::uint8_t kind = value.u8();
      require_of_berkeley(kind == kItemInPlace || kind == kItemElsewhere);
      handle(kind == kItemInPlace ? std::string(value.rest()) : read_chain(value.skip(3).u32()));
    }
  }

  std::string read_chain(std::uint32_t number) {
    std::string bytes;
    while (number != 0) {
      // No page belongs to two chains, so this ends a loop.
      require_of_berkeley(unread_pages_-- > 0 && bytes.size() <= binary::RpmHeader::kLargest);
      const std::string overflow = page(number);
      Cursor cursor(overflow, kBerkeleyDatabase);
      number = cursor.skip(16).u32();
      const std::uint16_t used = cursor.skip(2).u16();
      require_of_berkeley(cursor.skip(1).u8() == kOverflowPage);
      bytes += cursor.take(used);
    }
    return bytes;
  }

  const util::Source& database_;
  std::uint64_t page_size_ = 0;
  std::uint64_t pages_ = 0;
  std::uint64_t unread_pages_ = 0;
};

}  // namespace

bool starts_berkeley_hash(util::Bytes head) { return head.size() >= 16 && head.substr(12, 4) == kBerkeleyMagic; }

void read_berkeley_headers(const util::Source& database, const HeaderHandler& handle) {
  HashTable(database).read_values(handle);
}

}  // namespace gfxstack::inventory
