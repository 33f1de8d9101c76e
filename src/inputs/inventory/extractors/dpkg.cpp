// dpkg keeps versions in `status`, and each package's files in NAME.list or NAME:ARCHITECTURE.list.

#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {

extern const Extractor dpkg_status{
    .wants = [](std::string_view name, util::Bytes head) { return name == "status" && head.starts_with("Package: "); },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          const std::string text = read_text(content);
          for (std::string_view rest = text; !rest.empty();) {
            const std::string_view stanza = rest.substr(0, rest.find("\n\n"));
            rest.remove_prefix(std::min(rest.size(), stanza.size() + 2));
            const std::string status = util::header_value(stanza, "Status");
            if (status.ends_with("config-files") || status.ends_with("not-installed")) continue;
            facts.packages.push_back(
                {{"dpkg", util::header_value(stanza, "Package"), util::header_value(stanza, "Version"),
                  util::header_value(stanza, "Architecture")}});
          }
        },
};

// A spec's components are listed in the same form.
extern const Extractor dpkg_list{
    .wants = [](std::string_view name,
                util::Bytes head) { return name.ends_with(".list") && head.starts_with("/.\n"); },
    .extract =
        [](std::string_view name, const util::Content& content, Facts& facts) {
          const std::string text = read_text(content);
          const std::vector<std::string_view> lines = util::split(text, "\n");
          name = name.substr(0, name.rfind('.'));
          const std::size_t colon = name.find(':');
          const image::PackageId id{
              .manager = "dpkg",
              .name = std::string(name.substr(0, colon)),
              .architecture = colon == std::string_view::npos ? "" : std::string(name.substr(colon + 1))};
          facts.packages.push_back({id, {lines.begin() + 1, lines.end()}});
        },
};

}  // namespace gfxstack::inventory
