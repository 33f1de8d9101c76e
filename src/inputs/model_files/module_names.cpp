#include "inputs/model_files/module_names.hpp"

#include <fmt/core.h>

namespace gfxstack::model_files {

ModuleNames module_names(const util::Value& usual, const util::Value& own_parents) {
  ModuleNames names{.never_quantised = usual["never_quantised"].strings()};
  for (const auto& [part, key, leaves] : {std::tuple{Part::attention, "attention", "attention"},
                                          {Part::recurrence, "recurrence", "recurrence"},
                                          {Part::dense, "dense", "feed_forward"},
                                          {Part::expert, "expert", "feed_forward"},
                                          {Part::shared, "shared", "feed_forward"}}) {
    const util::Value& parents = own_parents[key].is_null() ? usual["parents"][key] : own_parents[key];
    for (const std::string& parent : parents.strings())
      for (const auto& [role, spellings] : usual[leaves].object())
        for (const std::string& leaf : spellings.strings())
          names.matrices.push_back({fmt::format("{}.{}", parent, leaf), part, role});
  }
  return names;
}

}  // namespace gfxstack::model_files
