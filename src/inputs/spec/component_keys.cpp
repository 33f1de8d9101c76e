#include "inputs/spec/component_keys.hpp"

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"
#include "inputs/spec/requirements.hpp"

namespace gfxstack::spec {
namespace {

constexpr std::int64_t kMostMemoryPerJob = 1024;

bool is_subdirectory(std::string_view text) {
  return is_plain_path(text) && text[0] != '/' && !util::has(util::split(text, "/"), "..");
}

void add_variables(const Field& table, Pairs& variables) {
  for (const auto& variable : read_variables(table)) {
    // One that refers to its earlier value adds to it.
    if (!util::contains(variable.second, "${" + variable.first + "}"))
      std::erase_if(variables, [&](const auto& earlier) { return earlier.first == variable.first; });
    variables.push_back(variable);
  }
}

std::vector<std::string> read_requirements(const Field& list, Logins& logins) {
  Requirements read;
  read_requirement_list(list, logins, read);
  if (!read.wheels.empty()) list.refuse_value("cannot hold a local wheel");
  return read.lines;
}

void apply_source(const Field& table, Component& component, Logins& logins) {
  const int sources = int{table["path"].is_set()} + int{table["git"].is_set()} + int{table["url"].is_set()};
  if (sources > 1) table.refuse_value("needs exactly one of path, git and url");
  if (sources == 1) {
    // A fork has the catalogue's branches, but an archive has none.
    if (component.git.empty() || !table["git"].is_set()) component.ref.clear();
    component.path = table["path"].is_set() ? read_local_path(table["path"]) : "";
    component.git = read_address(table["git"], logins);
    if (component.git.starts_with("git+")) component.git.erase(0, 4);
    component.url = read_address(table["url"], logins);
  }
  if (table["ref"].is_set()) component.ref = table["ref"].line_that(is_git_ref, "name a branch, a tag or a commit");
  if (table["sha256"].is_set()) {
    component.sha256 = util::lower(table["sha256"].line());
    if (!is_sha256(component.sha256)) table["sha256"].refuse_value("must be 64 hexadecimal digits");
  }
  component.submodules = table["submodules"].flag(component.submodules);
  for (const Field& patch : table["patches"].items()) component.patches.push_back(read_local_path(patch));
  if (table["subdirectory"].is_set())
    component.subdirectory = table["subdirectory"].line_that(is_subdirectory, "name a folder inside the source");
}

void apply_build(const Field& table, Component& component) {
  const Field script = table["script"];
  if (table["build"].is_set()) {
    const auto kind = static_cast<BuildKind>(table["build"].choice({"script", "cmake", "make", "autotools", "wheel"}));
    if (kind != component.build && component.build != BuildKind::none) {
      component.script.clear();
      component.args.clear();
    }
    component.build = kind;
  } else if (script.is_set() && !component.is_wheel()) {
    component.build = BuildKind::script;
  }
  if (script.is_set()) {
    if (component.build != BuildKind::script && !component.is_wheel())
      script.refuse_value(R"(has no effect unless build is "script" or "wheel")",
                          "to run commands before the build, use prepare");
    component.script = script.lines();
    if (util::trim(component.script).empty()) script.refuse_value("is empty");
  }
  if (const std::string prepare = table["prepare"].lines(); !util::trim(prepare).empty())
    component.prepare.push_back(prepare);
  util::append(component.args, table["args"].item_lines());
  add_variables(table["env"], component.env);
  if (const Field memory = table["memory_per_job"]; memory.is_set()) {
    if (memory.integer() < 1 || memory.integer() > kMostMemoryPerJob) memory.refuse_value("must be 1 to 1024, in GiB");
    component.memory_per_job = static_cast<unsigned>(memory.integer());
  }
}

void apply_common(const Field& table, Component& component, Logins& logins) {
  apply_source(table, component, logins);
  apply_build(table, component);
  for (const std::string& line : read_requirements(table["build_requires"], logins))
    util::add_once(component.build_requires, line);
  if (table["prefix"].is_set()) component.prefix = read_prefix(table["prefix"]);
  if (table["keep_source"].is_set()) component.keep_source = read_prefix(table["keep_source"]);
  // An empty list is the way to keep a library that the catalogue would replace.
  if (table["replaces"].is_set() && table["replaces"].items().empty()) component.replaces.clear();
  for (const std::string& name : table["replaces"].items_that(is_project_name, "name a library, such as librccl")) {
    const std::string stem = name.substr(0, name.find(".so"));
    util::add_once(component.replaces, stem.starts_with("lib") ? stem : "lib" + stem);
  }
}

void apply_metadata(const Field& table, WheelMetadata& metadata, Logins& logins) {
  if (table["name"].is_set()) metadata.name = table["name"].line_that(is_project_name, "write the wheel's name");
  if (table["version"].is_set())
    metadata.version = table["version"].line_that(is_python_version, "write a version such as \"2.0.1\"");
  if (table["requires"].is_set()) metadata.requirements = read_requirements(table["requires"], logins);
}

// Values as they were read, so that no login is among them.
void note_lock_inputs(const Field& table, Component& component, Logins& logins) {
  const auto note = [&](const Field& field, const std::string& value) {
    if (field.is_set()) component.lock_inputs += field.key() + " " + value + "; ";
  };
  note(table["path"], component.path);
  note(table["git"], component.git);
  note(table["url"], component.url);
  for (const char* key : {"ref", "sha256", "subdirectory", "build"}) note(table[key], table[key].line());
  note(table["needs"], util::join(table["needs"].item_lines(), ","));
  note(table["build_requires"], util::join(read_requirements(table["build_requires"], logins), ","));
  const WheelMetadata& wheel = component.metadata;
  note(table["metadata"], wheel.name + " " + wheel.version + " " +
                              (wheel.requirements ? "[" + util::join(*wheel.requirements, ",") + "]" : ""));
}

}  // namespace

void apply_catalogue_entry(const Field& entry, Component& component, Logins& logins) {
  apply_common(entry, component, logins);
  if (component.debug) {
    add_variables(entry["debug"]["env"], component.env);
    util::append(component.args, entry["debug"]["args"].item_lines());
  }
  CatalogueFacts& known = component.known;
  if (const Field targets = entry["targets"]; targets.is_set()) {
    known.target_variable = targets["variable"].line_that(util::is_variable_name, "");
    known.target_separator = targets["separator"].line();
    known.passes_targets = targets["option"].flag();
  }
  known.accepts = entry["accepts"].item_lines();
  known.build_needs = read_packages(entry["build_packages"]);
  known.uses_torch = entry["torch"].flag();
  known.rocm_libraries = read_packages(entry["rocm_libraries"]);
  apply_metadata(entry["metadata"], known.metadata, logins);
  known.version_file = entry["metadata"]["version_file"].line();
  known.version_after = entry["metadata"]["version_after"].line();
  known.project_file = entry["metadata"]["project_file"].line();
  known.pins_file = entry["metadata"]["pins_file"].line();
  known.requirements_file = entry["requirements_file"].line();
  known.least_rocm = entry["least_rocm"].line();
  known.takes_one_gpu = entry["one_gpu"].flag();
  known.traps = entry["traps"].item_lines();
}

void apply_spec_table(const Field& table, Component& component, Logins& logins) {
  table.allow_only({"path",
                    "git",
                    "ref",
                    "url",
                    "sha256",
                    "submodules",
                    "patches",
                    "subdirectory",
                    "build",
                    "script",
                    "prepare",
                    "args",
                    "env",
                    "debug",
                    "memory_per_job",
                    "gpus",
                    "needs",
                    "build_packages",
                    "build_requires",
                    "build_files",
                    "secrets",
                    "prefix",
                    "replaces",
                    "keep_source",
                    "metadata"});
  apply_common(table, component, logins);
  util::append(component.build_packages, read_packages(table["build_packages"]));
  util::append(component.build_files, read_file_map(table["build_files"]));
  for (const std::string& name : table["secrets"].items_that(util::is_variable_name, "each item names a variable"))
    util::add_once(component.secrets, name);
  table["metadata"].allow_only({"name", "version", "requires"});
  apply_metadata(table["metadata"], component.metadata, logins);
  note_lock_inputs(table, component, logins);
}

}  // namespace gfxstack::spec
