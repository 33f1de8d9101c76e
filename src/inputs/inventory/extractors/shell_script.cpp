// The paths that a shell script names, in case it is an image's entry point.

#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"
#include "inputs/inventory/script_paths.hpp"

namespace gfxstack::inventory {
namespace {

constexpr std::uint64_t kLongestScript = util::kMiB;

}  // namespace

extern const Extractor shell_script{
    .wants =
        [](std::string_view name, util::Bytes head) {
          const std::string_view first_line = head.substr(0, head.find('\n'));
          return name.ends_with(".sh") || (first_line.starts_with("#!") && util::contains(first_line, "sh"));
        },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          // An installer may carry a large archive after its text.
          const std::string text = content.input.read(kLongestScript);
          facts.settings = paths_in_script(std::string_view(text).substr(0, text.find('\0')));
        },
};

}  // namespace gfxstack::inventory
