#include "slim/guess.hpp"

#include <algorithm>
#include <array>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace gfxstack::slim {
namespace {

// The usual paths of the folders that find_useless_files() knows by their content.
constexpr std::array<std::string_view, 5> kKernelFolders{"/library/", "/aotriton.images/", "/miopen/db/", "/hsa/",
                                                         "/.kpack/"};

}  // namespace

Guess::Guess(const gpu::Table& table, const std::vector<gpu::Gpu>& gpus, Depth depth)
    : own_(table, gpus, Wanted::Related::unwanted), related_(table, gpus, Wanted::Related::wanted), depth_(depth) {}

bool Guess::drops(std::string_view path) const {
  return std::ranges::any_of(kKernelFolders, [&](std::string_view folder) {
    const std::size_t start = path.rfind(folder);
    return start != std::string_view::npos && related_.names_only_others(path.substr(start));
  });
}

// Where a GPU has no code, an override will probably be what lets it run.
std::vector<bool> Guess::choose(const std::vector<std::string>& targets) const {
  const std::vector<bool> own = own_.choose(targets);
  return util::has(own, true) ? own : related_.choose(targets);
}

bool Guess::is_list(std::string_view path) {
  return util::base_name(path) == "RECORD" || path.ends_with(".list") || path.ends_with(".md5sums");
}

bool Guess::needs_sha256(std::string_view path) { return util::contains(path, "-packages/"); }
bool Guess::needs_md5(std::string_view path) { return !util::contains(path, "/site-packages/"); }

}  // namespace gfxstack::slim
