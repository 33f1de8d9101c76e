#include "domain/catalogue/loading.hpp"

#include "base/util/text.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::catalogue {

bool Stems::has(std::string_view name) const {
  return util::matches_any(patterns, library_stem(util::base_name(name)));
}

Loading::Loading(const data::DataFiles& data) {
  data.load("loading.toml", [&](const util::Value& document) {
    rocm = {document["rocm"]["stems"].strings()};
    single = {document["rocm"]["single"].strings()};
    torch = {document["torch"]["stems"].strings()};
    cuda = {document["cuda"]["stems"].strings()};
    fabric = {document["fabric"]["stems"].strings()};
    path_variables = document["rocm"]["path_variables"].strings();
    torch_opens = document["torch"]["opens"].strings();
    preloaded_folders = document["torch"]["preloaded"].strings();
    optional_paths = document["optional"]["paths"].strings();
  });
}

}  // namespace gfxstack::catalogue
