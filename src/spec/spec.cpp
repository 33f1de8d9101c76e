#include "spec/spec.hpp"

#include <algorithm>

#include "codec/digest.hpp"
#include "spec/field.hpp"
#include "spec/gpus.hpp"
#include "spec/names.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace gfxstack::spec {
namespace {

constexpr std::int64_t kSchema = 1;

std::string text_that(bool (*is_valid)(std::string_view), const Field& field, const std::string& help) {
  std::string text = field.line();
  if (!is_valid(text)) field.refuse_value("cannot be '" + text + "'", help);
  return text;
}

std::vector<std::string> read_packages(const Field& list) {
  std::vector<std::string> packages;
  for (const Field& item : list.items())
    packages.push_back(text_that(is_package, item, "each item is one package: NAME or NAME=VERSION"));
  return packages;
}

Base read_base(const Field& base) {
  base.required(R"({ debian = "trixie" })").allow_only({"debian", "image"});
  if (base["debian"].is_set() == base["image"].is_set()) base.refuse_value("needs exactly one of debian and image");
  if (base["image"].is_set())
    return {.image = text_that(is_image_reference, base["image"], "write REGISTRY/NAME:TAG or REGISTRY/NAME@DIGEST")};
  const auto is_suite = [](std::string_view text) { return is_plain_name(text) && text[0] >= 'a'; };
  return {.debian_suite = text_that(is_suite, base["debian"], "name a suite, such as bookworm or trixie")};
}

void read_rocm(const Field& rocm, Spec& spec) {
  rocm.allow_only({"from", "packages"}, {"version"});
  spec.rocm_from = spec.base.image.empty() ? RocmSource::distribution : RocmSource::base;
  if (rocm["from"].is_set())
    spec.rocm_from =
        static_cast<RocmSource>(rocm["from"].choice({"distribution", "base"}, {"amd-packages", "amd-wheels"}));
  if (rocm["packages"].is_set()) spec.rocm_packages = read_packages(rocm["packages"]);
}

util::Path normal_folder(const std::string& text) {
  const util::Path path = util::Path(text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::string read_prefix(const Field& field) {
  const auto is_prefix = [](std::string_view text) {
    const std::string path = normal_folder(std::string(text)).string() + "/";
    // The stage keeps sources and output in the last two.
    return is_plain_path(text) && text[0] == '/' && !path.starts_with("//") && !path.starts_with("/src/") &&
           !path.starts_with("/out/");
  };
  return normal_folder(text_that(is_prefix, field, "use an absolute path with no spaces, such as /opt/app"));
}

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
  for (const Field& argument : table["args"].items()) component.args.push_back(argument.line());
}

Component read_component(const Field& table) {
  if (!is_plain_name(util::lower(table.key())))
    table.refuse("a component cannot be named '" + table.key() + "'", "use letters and digits, joined by . _ or -");
  table.allow_only({"path", "build", "script", "prepare", "args", "env", "build_packages", "prefix"},
                   {"git", "ref", "url", "sha256", "patches", "needs", "build_requires", "build_files", "secrets",
                    "subdirectory", "submodules", "debug", "gpus", "replaces", "keep_source", "metadata"});
  Component component{.name = table.key(), .path = normal_folder(table["path"].required(R"("src")").line())};
  if (component.path.empty()) table["path"].refuse_value("is empty", "the spec's own folder is \".\"");
  read_build(table, component);
  for (const Field& variable : table["env"].members()) {
    if (!is_variable_name(variable.key())) variable.refuse("a variable cannot be named '" + variable.key() + "'");
    component.env.emplace_back(variable.key(), variable.line());
  }
  component.build_packages = read_packages(table["build_packages"]);
  if (table["prefix"].is_set()) component.prefix = read_prefix(table["prefix"]);
  return component;
}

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

void require_known_keys(const Field& root) {
  // Before the keys, since another schema has others.
  if (root["schema"].is_set() && root["schema"].integer() != kSchema)
    root["schema"].refuse_value("must be 1 for this version of gfxstack");
  root.allow_only({"schema", "name", "gpus", "base", "rocm", "system", "components", "site", "check"},
                  {"variants", "python", "conda", "defaults", "image", "module"});
}

}  // namespace

Spec parse(std::string_view text, const util::Path& file, const gpu::Table& table,
           const std::vector<std::string>& gpus) {
  const std::string plain_text = util::with_plain_encoding(text, file.string());
  const util::Value document = util::parse_toml(plain_text, file.string());
  const Field root(document, file.string());
  require_known_keys(root);
  root["schema"].required("1");

  Spec spec{.folder = file.has_parent_path() ? file.parent_path() : ".", .digest = codec::digest_of(plain_text)};
  spec.name = text_that(
      [](std::string_view name) { return is_image_name(name) && !util::contains(util::base_name(name), ":"); },
      root["name"].required(R"("my-stack")"),
      "it names the image: use lower-case letters and digits, joined by . _ - or /; a tag goes in --tag");
  if (gpus.empty() || root["gpus"].is_set()) spec.gpus = read_gpus(root["gpus"], table);
  if (!gpus.empty()) spec.gpus = table.resolve(gpus);
  if (spec.gpus.empty()) throw util::Error("the list of GPUs is empty", "name at least one GPU");
  spec.base = read_base(root["base"]);
  read_rocm(root["rocm"], spec);
  root["system"].allow_only({"packages"}, {"repositories"});
  spec.system_packages = read_packages(root["system"]["packages"]);
  spec.components = read_components(root["components"]);
  spec.check = read_check_settings(root, table);
  return spec;
}

Spec load(const util::Path& file_or_folder, const gpu::Table& table, const std::vector<std::string>& gpus) {
  std::error_code ignored;
  const util::Path file = std::filesystem::is_directory(file_or_folder, ignored)
                              ? (file_or_folder == "." ? util::Path(kFileName) : file_or_folder / kFileName)
                              : file_or_folder;
  if (!std::filesystem::exists(file, ignored))
    throw util::Error("there is no spec at " + file.string(), "`gfxstack init` writes one");
  return parse(util::read_file(file), file, table, gpus);
}

CheckSettings load_check_settings(const util::Path& file, const gpu::Table& table) {
  const util::Value document =
      util::parse_toml(util::with_plain_encoding(util::read_file(file), file.string()), file.string());
  const Field root(document, file.string());
  require_known_keys(root);
  return read_check_settings(root, table);
}

}  // namespace gfxstack::spec
