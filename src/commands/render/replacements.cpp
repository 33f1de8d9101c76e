#include "commands/render/replacements.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::render {

Words replaced_files(const Components& components) {
  Words patterns;
  for (const spec::Component* component : components) {
    for (const std::string& library : component->replaces) {
      for (const std::string folder :
           {"/opt/rocm*/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "*-packages/torch/lib", "*/_rocm_sdk_*/lib"})
        for (const std::string& name : {library + ".so*", library.substr(3), "cmake/" + library.substr(3)})
          util::add_once(patterns, folder + "/" + name);
    }
  }
  return patterns;
}

std::string remove_replaced(const Components& components) {
  const Words patterns = replaced_files(components);
  return patterns.empty() ? "" : "RUN " + removal_command(patterns, "") + "\n";
}

std::string link_replacements(const Components& components) {
  Words files;
  for (const spec::Component* component : components)
    for (const std::string& library : component->replaces)
      files.push_back(fmt::format("{0}/lib*/{1}.so* {0}/lib*/{2}", component->prefix, library, library.substr(3)));
  if (files.empty()) return "";
  return fmt::format(
      R"(RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in {}; do \
        [ ! -e "$file" ] || [ -e "$folder/${{file##*/}}" ] || ln -sfn "$file" "$folder/${{file##*/}}"; \
      done; \
    done
)",
      util::join(files, " \\\n          "));
}

}  // namespace gfxstack::render
