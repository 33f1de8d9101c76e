// An installed conda package: conda-meta/NAME-VERSION-BUILD.json.

#include <algorithm>

#include "base/util/value.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {

extern const Extractor conda_record{
    .wants =
        [](std::string_view name, util::Bytes head) {
          if (!name.ends_with(".json") || !head.starts_with('{') || std::ranges::count(name, '-') < 2) return false;
          const std::string_view up_to_build = name.substr(0, name.rfind('-'));
          const std::string_view version = up_to_build.substr(up_to_build.rfind('-') + 1);
          return version.find_first_of("0123456789") <= 1;
        },
    .extract =
        [](std::string_view name, const util::Content& content, Facts& facts) {
          const util::Value record = util::parse_json(read_text(content));
          const image::PackageId id{"conda", record["name"].string(), record["version"].string()};
          if (name.starts_with(id.name + "-" + id.version + "-"))
            facts.packages.push_back({id, record["files"].strings()});
        },
};

}  // namespace gfxstack::inventory
