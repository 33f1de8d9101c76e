#include "domain/catalogue/recipe_facts.hpp"

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"

namespace gfxstack::catalogue {
namespace {

std::vector<RecipeFacts::Project> read_components(const util::Value& document) {
  std::vector<RecipeFacts::Project> projects;
  for (const auto& [name, row] : document.object())
    projects.push_back({.name = name,
                        .aliases = {util::bare_name(name), util::bare_name(row["metadata"]["name"].string())},
                        .variable = row["targets"]["variable"].string(),
                        .separator = row["targets"]["separator"].string()});
  return projects;
}

}  // namespace

RecipeFacts::RecipeFacts(const data::DataFiles& data) : projects(data.load("components.toml", read_components)) {
  data.load("recipes.toml", [&](const util::Value& document) {
    const auto component = [&](const std::string& name) -> Project& {
      if (Project* found = util::find_named(projects, name)) return *found;
      throw util::Error("there is no component '" + name + "'");
    };
    for (const std::string& name : document["need_targets"].strings()) component(name).needs_targets = true;
    for (const std::string& name : document["only_source"].strings()) component(name).is_only_source = true;
    for (const auto& [name, variable] : document["skips_hip"].object()) component(name).skips_hip = variable.string();
    for (const auto& [name, row] : document["built_like"].object()) {
      Project project = component(row["like"].string());
      project.name = name;
      project.aliases = {util::bare_name(name)};
      project.when = row["when"].strings();
      project.is_only_source = !project.when.empty();
      projects.push_back(std::move(project));
    }
    for (const util::Value& row : document["base"].array())
      bases.push_back({row["images"].strings(), row["bare"].flag(), row["sh"].string(), row["has"].strings()});
    for (const util::Value& group : document["overlapping"].array()) overlapping.push_back(group.strings());
    tagged_by_release = document["tagged_by_release"].strings();
    hip_switches = document["hip_switches"].strings();
    cmake_packages = document["cmake_packages"].strings();
    detectors = document["detectors"].strings();
    pip_value_options = document["pip_value_options"].strings();
    for (const auto& [name, row] : document["removed_options"].object())
      removed_options[name] = {static_cast<unsigned>(row["since"].integer()), row["instead"].string()};
    const util::Value& triton = document["replaces_triton"];
    replaces_triton = {triton["project"].string(), util::Version(triton["since"].string()),
                       util::Version(triton["torch_since"].string()), triton["unless"].string()};
    run_time_variables = document["run_time_variables"].strings();
  });
}

const RecipeFacts::Project* RecipeFacts::project(std::string_view name) const {
  const std::string key = util::bare_name(name);
  for (const Project& one : projects)
    if (!key.empty() && util::has(one.aliases, key)) return &one;
  return nullptr;
}

const RecipeFacts::Base& RecipeFacts::base(std::string_view image) const {
  static const Base unknown;
  const std::string name = without_registry(image);
  for (const Base& one : bases)
    if (util::matches_any(one.images, name)) return one;
  return unknown;
}

std::string RecipeFacts::rocm_release_of(std::string_view image) const {
  constexpr std::string_view kWord = "rocm";
  const std::string name = without_registry(image);
  if (!util::contains(name, ":")) return "";
  std::string_view tag = std::string_view(name).substr(name.find(':') + 1);
  if (util::contains(tag, kWord)) {
    tag.remove_prefix(tag.find(kWord) + kWord.size());
  } else if (!util::matches_any(tagged_by_release, name)) {
    return "";
  }
  tag = tag.substr(0, tag.find_first_not_of("0123456789."));
  return util::glob_match("[0-9]*.*[0-9]", tag) ? std::string(tag) : "";
}

std::string without_registry(std::string_view image) {
  if (image.starts_with("docker://")) image.remove_prefix(std::string_view("docker://").size());
  image = image.substr(0, image.find('@'));
  const std::size_t slash = image.find('/');
  if (slash != std::string_view::npos && image.find_first_of(".:") < slash) image.remove_prefix(slash + 1);
  if (image.starts_with("library/")) image.remove_prefix(std::string_view("library/").size());
  return std::string(image);
}

}  // namespace gfxstack::catalogue
