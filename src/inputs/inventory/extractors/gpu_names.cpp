// libdrm's amdgpu.ids, whose lines are a PCI device id, a revision and a product's name, separated by commas.

#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {

// Each device id, in lower case, is the key of a setting whose value is its first name.
extern const Extractor gpu_names{
    .wants = [](std::string_view name, util::Bytes /*head*/) { return name == "amdgpu.ids"; },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          const std::string text = read_text(content);
          for (const std::string_view line : util::split(text, "\r\n")) {
            const std::vector<std::string_view> fields = util::split(line, ",");
            if (line.starts_with('#') || fields.size() < 3) continue;
            std::string id = util::lower(util::trim(fields[0]));
            if (facts.settings.empty() || facts.settings.back().key != id)
              facts.settings.push_back({std::move(id), std::string(util::trim(fields[2]))});
          }
        },
};

}  // namespace gfxstack::inventory
