#include "commands/render/replacements.hpp"

#include "base/util/lists.hpp"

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

Instructions remove_replaced(const Components& components) {
  const Words patterns = replaced_files(components);
  return patterns.empty() ? Instructions() : Instructions{run(arguments(removal_command(patterns, "")))};
}

Instructions link_replacements(const Components& components) {
  Command libraries;
  for (const spec::Component* component : components)
    for (const std::string& library : component->replaces) util::append(libraries, {component->prefix, library});
  return libraries.empty() ? Instructions() : run_script_in_image("link-replacements", libraries);
}

}  // namespace gfxstack::render
