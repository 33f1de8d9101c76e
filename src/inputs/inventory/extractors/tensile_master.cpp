// TensileLibrary_lazy_GPU.dat, in MessagePack and perhaps under zlib, or the same in YAML. The facts have a "shard" for
// each file that it loads on demand, or else "damage".

#include <set>

#include "base/codec/decompress.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {
namespace {

// Such a file is named by an object of this form: {type: Placeholder, value: NAME}.
constexpr std::string_view kPlaceholder = "Placeholder";

std::set<std::string> shards_in_msgpack(std::string_view bytes) {
  std::set<std::string> shards;
  util::for_each_msgpack_object(bytes, [&](const util::Value& object) {
    if (object["type"].string() == kPlaceholder) shards.insert(object["value"].string());
  });
  return shards;
}

// No other value in the document starts with this prefix, so the YAML need not be parsed.
std::set<std::string> shards_in_yaml(std::string_view text) {
  constexpr std::string_view kStart = "value: TensileLibrary";
  std::set<std::string> shards;
  for (std::size_t at = text.find(kStart); at != std::string_view::npos; at = text.find(kStart, at + 1)) {
    const std::string_view rest = text.substr(at + kStart.find('T'));
    shards.emplace(rest.substr(0, rest.find_first_of(" ,}\r\n")));
  }
  return shards;
}

void extract_tensile_master(std::string_view name, const util::Content& content, Facts& facts) try {
  util::Input input(util::buffered(
      codec::decompress(content.input, name.ends_with(".zlib") ? codec::Compression::zlib : codec::Compression::none)));
  const std::string bytes = input.read(kLargestText + 1);
  if (bytes.size() > kLargestText)
    throw TooLarge("it is larger than the limit of " + util::human_bytes(kLargestText) + " for a Tensile master");
  for (const std::string& shard : name.ends_with(".yaml") ? shards_in_yaml(bytes) : shards_in_msgpack(bytes))
    facts.settings.push_back({"shard", shard});
} catch (const util::FormatError& error) {
  facts.settings.push_back({"damage", error.what()});
}

}  // namespace

extern const Extractor tensile_master{
    .wants =
        [](std::string_view name, util::Bytes /*head*/) {
          return name.starts_with("TensileLibrary_lazy_gfx") &&
                 (name.ends_with(".dat") || name.ends_with(".dat.zlib") || name.ends_with(".yaml"));
        },
    .extract = extract_tensile_master,
};

}  // namespace gfxstack::inventory
