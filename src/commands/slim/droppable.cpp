#include "commands/slim/droppable.hpp"

#include "base/util/text.hpp"

namespace gfxstack::slim {

bool Droppable::has_folder(std::string_view path) const { return util::matches_any(folders, path); }
bool Droppable::has_file(std::string_view file_name) const { return util::matches_any(files, file_name); }

std::vector<Droppable> droppable_files(const data::DataFiles& data) {
  return data.load("droppable.toml", [](const util::Value& document) {
    std::vector<Droppable> all;
    for (const auto& [name, row] : document.object())
      all.push_back({name, kind_named(row["kind"].string()), row["folders"].strings(), row["files"].strings()});
    return all;
  });
}

}  // namespace gfxstack::slim
