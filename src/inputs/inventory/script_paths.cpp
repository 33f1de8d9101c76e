#include "inputs/inventory/script_paths.hpp"

#include <set>

#include "base/util/text.hpp"

namespace gfxstack::inventory {

std::vector<Setting> paths_in_script(std::string_view script) {
  std::vector<Setting> paths;
  std::set<std::pair<std::string_view, std::string>> seen;
  for (const std::string_view line : util::split(script, "\r\n")) {
    bool follows_cd = false;
    for (const std::string_view quoted : util::split(line, " \t;&|")) {
      if (quoted.starts_with('#')) break;
      const std::string word = util::join(util::split(quoted, "\"'"), "");
      const std::string_view key = word.starts_with("LD_LIBRARY_PATH=") ? kScriptLibraryFolder
                                   : word.starts_with("PATH=")          ? kScriptProgramFolder
                                                                        : kScriptPath;
      for (const std::string_view part : util::split(word, "=:,()<>`"))
        if ((follows_cd || util::contains(part, "/") || part.ends_with(".sh")) && seen.emplace(key, part).second)
          paths.push_back({std::string(key), std::string(part)});
      follows_cd = word == "cd";
    }
  }
  return paths;
}

}  // namespace gfxstack::inventory
