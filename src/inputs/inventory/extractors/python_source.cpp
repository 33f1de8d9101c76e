// Python source that compiles GPU kernels as it runs. It is searched as text, and never run.

#include <algorithm>
#include <array>
#include <cstring>

#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {
namespace {

// A program names the compiler in a string or at the end of a path. Prose about it does neither.
constexpr std::array<std::string_view, 5> kCompilerNames{"\"hipcc\"", "'hipcc'", "/hipcc\"", "/hipcc'", "\"hipcc "};
constexpr std::array<std::string_view, 2> kFunctions{"hiprtcCompileProgram", "amd_comgr_do_action"};
// These only ask whether the compiler is there, or for its version.
constexpr std::array<std::string_view, 7> kProbes{
    R"(which("hipcc") is )",  "which('hipcc') is ",  R"(which("hipcc"):)", "which('hipcc'):",
    R"(hipcc", "--version")", "hipcc', '--version'", "hipcc --version"};

bool runs_hipcc(std::string text) {
  for (const std::string_view probe : kProbes) text = util::replace_all(text, probe, "");
  return std::ranges::any_of(kCompilerNames,
                             [&](std::string_view name) { return text.find(name) != std::string::npos; });
}

}  // namespace

// The setting "compiler" is "hipcc", or else "library" for HIP's own compiler.
extern const Extractor python_source{
    .wants =
        [](std::string_view name, util::Bytes /*head*/) {
          return name.ends_with(".py") && name != "setup.py" && !name.starts_with("test_");
        },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          const std::string text = content.input.read(std::min(content.size, kLargestText));
          const auto has = [&](std::string_view part) {
            return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
          };
          if (std::ranges::any_of(kFunctions, has)) facts.settings.push_back({"compiler", "library"});
          if (has("hipcc") && runs_hipcc(text)) facts.settings.push_back({"compiler", "hipcc"});
        },
    .keeps_empty_facts = false,
};

}  // namespace gfxstack::inventory
