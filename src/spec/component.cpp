#include "spec/component.hpp"

#include "spec/names.hpp"
#include "util/text.hpp"

namespace gfxstack::spec {
namespace {

void read_build(const Field& table, Component& component) {
  const Field script = table["script"];
  if (table["build"].is_set() || !script.is_set()) {
    component.build = static_cast<BuildKind>(
        table["build"].required(R"("make")").choice({"script", "cmake", "make"}, {"autotools", "wheel"}));
  }
  if (component.build == BuildKind::script) {
    component.script = script.required(R"("hipcc app.hip -o $PREFIX/bin/app")").lines();
    if (util::trim(component.script).empty()) script.refuse_value("is empty");
    if (table["args"].is_set()) table["args"].refuse_value("has no effect on a script", "put them in the script");
  } else if (script.is_set()) {
    script.refuse_value("has no effect unless build = \"script\"", "to run commands before the build, use prepare");
  }
  component.prepare = table["prepare"].lines();
  component.args = table["args"].item_lines();
}

Component read_component(const Field& table) {
  if (!is_plain_name(util::lower(table.key())))
    table.refuse("a component cannot be named '" + table.key() + "'", "use letters and digits, joined by . _ or -");
  table.allow_only({"path", "build", "script", "prepare", "args", "env", "build_packages", "prefix"},
                   {"git", "ref", "url", "sha256", "patches", "needs", "build_requires", "build_files", "secrets",
                    "subdirectory", "submodules", "debug", "gpus", "replaces", "keep_source", "metadata"});
  Component component{.name = table.key(), .path = read_local_path(table["path"].required(R"("src")"))};
  read_build(table, component);
  component.env = read_variables(table["env"]);
  component.build_packages = read_packages(table["build_packages"]);
  if (table["prefix"].is_set()) component.prefix = read_prefix(table["prefix"]);
  return component;
}

}  // namespace

std::vector<Component> read_components(const Field& tables) {
  std::vector<Component> components;
  for (const Field& table : tables.members()) {
    // Each names a stage, and stages have no case.
    for (const Component& earlier : components)
      if (util::lower(earlier.name) == util::lower(table.key()))
        table.refuse_value("differs from " + earlier.name + " only in case");
    components.push_back(read_component(table));
  }
  return components;
}

}  // namespace gfxstack::spec
