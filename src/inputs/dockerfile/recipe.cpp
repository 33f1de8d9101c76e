#include "inputs/dockerfile/recipe.hpp"

#include "base/util/encoding.hpp"
#include "base/util/text.hpp"

namespace gfxstack::dockerfile {

Recipe parse(std::string_view bytes, const std::string& name, const BuildArguments& arguments) {
  if (bytes.size() > kLargestRecipe)
    throw util::Error(name + " is larger than the limit of " + util::human_bytes(kLargestRecipe) + " for a recipe");
  std::string source = util::with_plain_encoding(bytes, name);
  if (source.find('\0') != std::string::npos)
    throw NotARecipe(name + " is not a Dockerfile or an Apptainer definition: it is not text",
                     "`gfxstack check` reads images and binaries");
  if (util::contains(util::trim(source), "\r") && !util::contains(util::trim(source), "\n"))
    throw util::Error(name + " ends its lines with carriage returns alone, so engines read it as one line",
                      "save it with line feeds");
  return is_definition(source) ? parse_definition(std::move(source), arguments)
                               : parse_dockerfile(std::move(source), name);
}

}  // namespace gfxstack::dockerfile
