// rpm keeps every installed package's header, with its list of files, in one database.

#include "inputs/binary/excerpt.hpp"
#include "inputs/binary/rpm_header.hpp"
#include "inputs/inventory/extractor.hpp"
#include "inputs/inventory/rpm_database/rpm_database.hpp"

namespace gfxstack::inventory {
namespace {

constexpr std::uint64_t kLargestDatabase = 2 * util::kGiB;
// About three million files.
constexpr std::uint64_t kMostPathBytes = 256 * util::kMiB;

std::vector<PackageRecord> read_database(std::string_view name, const util::Content& content) {
  if (content.size > kLargestDatabase) throw util::FormatError("the rpm database is larger than the limit");
  const util::SourcePtr database = content.source ? content.source : binary::keep_whole(content.input, content.size);
  const auto read = name == "rpmdb.sqlite" ? read_sqlite_headers
                    : name == "Packages"   ? read_berkeley_headers
                                           : read_ndb_headers;
  std::vector<PackageRecord> packages;
  std::uint64_t budget = kMostPathBytes;
  read(*database, [&](util::Bytes bytes) {
    const binary::RpmHeader header(bytes);
    // A trusted key is stored as if it were a package.
    if (header.name() == "gpg-pubkey") return;
    auto paths = header.paths(budget);
    packages.push_back({{"rpm", header.name(), header.version(), header.architecture()}, std::move(paths)});
  });
  return packages;
}

}  // namespace

extern const Extractor rpm_database{
    .wants =
        [](std::string_view name, util::Bytes head) {
          return (name == "rpmdb.sqlite" && starts_sqlite(head)) || (name == "Packages.db" && starts_ndb(head)) ||
                 (name == "Packages" && starts_berkeley_hash(head));
        },
    .extract =
        [](std::string_view name, const util::Content& content, Facts& facts) {
          try {
            facts.packages = read_database(name, content);
          } catch (const util::FormatError& error) {
            // The name and the magic leave no doubt about what it was meant to be.
            facts.damage = error.what();
          }
        },
};

}  // namespace gfxstack::inventory
