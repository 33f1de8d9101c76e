#include "commands/slim/draft/guess.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::slim {

Guess::Guess(const gpu::Table& table, std::vector<Droppable> droppables, const std::vector<gpu::Gpu>& gpus, Depth depth)
    : own_(table, gpus, Wanted::Related::unwanted),
      related_(table, gpus, Wanted::Related::wanted),
      droppables_(std::move(droppables)),
      depth_(depth) {}

bool Guess::drops(std::string_view path) const {
  if (!related_.names_only_others(util::base_name(path)) && !related_.names_only_others(path)) return false;
  const std::string whole = "/" + std::string(path);
  for (const Droppable& droppable : droppables_) {
    if (droppable.kind == Kind::bitsandbytes || !droppable.has_file(util::base_name(path))) continue;
    for (std::string_view folder = whole; folder.size() > 1;) {
      folder = folder.substr(0, folder.rfind('/'));
      if (droppable.has_folder(folder)) return related_.names_only_others(whole.substr(folder.size()));
    }
  }
  return false;
}

// Where a GPU has no code, an override will probably be what lets it run.
std::vector<bool> Guess::choose(const std::vector<std::string>& targets) const {
  const std::vector<bool> own = own_.choose(targets);
  return util::has(own, true) ? own : related_.choose(targets);
}

bool Guess::is_list(std::string_view path) {
  return util::base_name(path) == "RECORD" || path.ends_with(".list") || path.ends_with(".md5sums") ||
         util::contains(path, "conda-meta/");
}

bool Guess::needs_sha256(std::string_view path) {
  return util::matches_any({"*-packages/*", "*conda*", "*mamba*", "*/envs/*"}, path);
}
bool Guess::needs_md5(std::string_view path) { return !util::contains(path, "/site-packages/"); }

}  // namespace gfxstack::slim
