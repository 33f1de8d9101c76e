// TensileLibrary_lazy_GPU.dat, in MessagePack, perhaps under zlib: a "shard" for each file that it loads on demand,
// or "damage".

#include <set>

#include "codec/decompress.hpp"
#include "inventory/extractor.hpp"
#include "util/value.hpp"

namespace gfxstack::inventory {
namespace {

// Real ones are below 1 MB. Parsed, a document takes up to fifty times its size.
constexpr std::uint64_t kLargestMaster = 4 * util::kMiB;

void collect_shards(const util::Value& value, std::set<std::string>& shards) {
  if (value.is_array())
    for (const util::Value& item : value.array()) collect_shards(item, shards);
  if (!value.is_object()) return;
  if (value["type"].is_string() && value["type"].string() == "Placeholder") shards.insert(value["value"].string());
  for (const auto& [key, member] : value.object()) collect_shards(member, shards);
}

void extract_tensile_master(std::string_view name, const util::Content& content, Facts& facts) try {
  util::Input input(util::buffered(
      codec::decompress(content.input, name.ends_with(".zlib") ? codec::Compression::zlib : codec::Compression::none)));
  const std::string bytes = input.read(kLargestMaster);
  if (bytes.size() == kLargestMaster) return;
  std::set<std::string> shards;
  collect_shards(util::parse_msgpack(bytes), shards);
  for (const std::string& shard : shards) facts.settings.push_back({"shard", shard});
} catch (const util::FormatError& error) {
  facts.settings.push_back({"damage", error.what()});
}

}  // namespace

extern const Extractor tensile_master{
    .wants =
        [](std::string_view name, util::Bytes /*head*/) {
          return name.starts_with("TensileLibrary_lazy_gfx") && (name.ends_with(".dat") || name.ends_with(".dat.zlib"));
        },
    .extract = extract_tensile_master,
};

}  // namespace gfxstack::inventory
