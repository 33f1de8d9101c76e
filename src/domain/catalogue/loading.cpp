#include "domain/catalogue/loading.hpp"

#include <algorithm>
#include "base/util/text.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::catalogue {

bool Stems::has(std::string_view name) const {
  return util::matches_any(patterns, library_stem(util::base_name(name)));
}

bool Loading::names_rocm(std::string_view name, std::string_view version) const {
  const std::string text = util::lower(name).append("-").append(version);
  return std::ranges::any_of(util::split(text, "-_.+"),
                             [&](std::string_view part) { return util::matches_any(rocm_name_parts, part); });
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
    sdk_folders = document["torch"]["sdk"].strings();
    rocm_paths = document["rocm"]["paths"].strings();
    rocm_name_parts = document["rocm"]["name_parts"].strings();
    rocm_dependencies = {document["rocm"]["dependencies"].strings()};
    compilers = {document["rocm"]["compilers"].strings()};
    everywhere = {document["everywhere"]["stems"].strings()};
    private_folders = document["private"]["folders"].strings();
    assumed_symbols = document["symbols"]["assumed"].strings();
    for (const util::Value& row : document["plug_in"].array())
      plug_ins.push_back({row["paths"].strings(), row["feature"].string(), row["may_be_all"].flag()});
    for (const util::Value& row : document["opener"].array())
      openers.push_back({Stems{row["stems"].strings()}, row["names"].strings(), row["feature"].string(),
                         row["is_in_its_strings"].flag()});
  });
}

}  // namespace gfxstack::catalogue
