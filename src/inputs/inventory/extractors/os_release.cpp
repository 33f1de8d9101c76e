#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {

// Each variable is a setting.
extern const Extractor os_release{
    .wants = [](std::string_view name, util::Bytes /*head*/) { return name == "os-release"; },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          const std::string text = content.input.read(16 * util::kKiB);
          for (const std::string_view line : util::split(text, "\r\n"))
            if (const std::vector<std::string_view> parts = util::split(line, "=\"'"); parts.size() > 1)
              facts.settings.push_back({std::string(parts[0]), std::string(parts[1])});
        },
};

}  // namespace gfxstack::inventory
