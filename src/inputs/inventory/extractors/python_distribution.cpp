// An installed Python distribution: METADATA (PKG-INFO for an egg) and RECORD, side by side in NAME.dist-info.
// distutils wrote only one file, NAME.egg-info.

#include "base/codec/content_hash.hpp"
#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"
#include "inputs/inventory/record_line.hpp"

namespace gfxstack::inventory {
namespace {

// The last two fields: a digest and a size, either of which may be empty.
FileClaim claim_in_record(std::string_view line) {
  const std::string_view before_size = line.substr(0, line.rfind(','));
  const std::string_view digest = before_size.substr(before_size.rfind(',') + 1);
  return {util::parse_unsigned(line.substr(line.rfind(',') + 1)), digest.empty() ? 0 : codec::content_hash(digest)};
}

}  // namespace

extern const Extractor python_metadata{
    .wants =
        [](std::string_view name, util::Bytes /*head*/) {
          return name == "METADATA" || name == "PKG-INFO" || name.ends_with(".egg-info");
        },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          const std::string text = util::replace_all(read_text(content), "\r\n", "\n");
          const std::string_view headers = std::string_view(text).substr(0, text.find("\n\n"));
          PackageRecord& package = facts.packages.emplace_back(
              PackageRecord{{"python", util::header_value(headers, "Name"), util::header_value(headers, "Version")}});
          for (const std::string_view line : util::split(headers, "\n"))
            if (line.starts_with("Requires-Dist:"))
              package.requirements.push_back(util::header_value(line, "Requires-Dist"));
        },
};

extern const Extractor python_record{
    .wants = [](std::string_view name, util::Bytes /*head*/) { return name == "RECORD"; },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          const std::string text = read_text(content);
          PackageRecord& package = facts.packages.emplace_back(PackageRecord{{"python"}});
          for (const std::string_view line : util::split(text, "\r\n")) {
            std::string path = path_in_record(line);
            if (path.ends_with(".pyc")) continue;
            package.files.push_back(std::move(path));
            package.claims.push_back(claim_in_record(line));
          }
        },
};

}  // namespace gfxstack::inventory
