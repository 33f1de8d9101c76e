#include "inputs/spec/spec.hpp"

#include <array>

#include "base/codec/digest.hpp"
#include "base/util/encoding.hpp"
#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/gpus.hpp"
#include "inputs/spec/names.hpp"
#include "inputs/spec/variants.hpp"

namespace gfxstack::spec {
namespace {

constexpr std::int64_t kSchema = 1;
constexpr std::array<std::string_view, 4> kRocmSources{"distribution", "base", "amd-packages", "amd-wheels"};

util::Value parse_document(const std::string& text, const util::Path& file) {
  try {
    return util::parse_toml(text, file.string());
  } catch (const util::FormatError& error) {
    if (util::matches_any({"Dockerfile*", "Containerfile*", "*.[dD]ockerfile"}, file.filename().string()))
      throw util::Error(
          file.string() + " is a Dockerfile, and not a spec",
          "build it with `gfxstack build --file " + util::shell_quote(file.string()) + " CONTEXT --gpu LIST`");
    if (!util::contains(error.what(), "parsing floating-point")) throw;
    throw util::Error(error.what(), "a version with two dots needs quotes: version = \"7.2.4\"");
  }
}

void read_rocm(const Field& rocm, Spec& spec) {
  rocm.allow_only({"from", "version", "packages", "mirror"});
  if (rocm["from"].is_set()) spec.rocm_from = read_rocm_source(rocm["from"]);
  spec.rocm_version = rocm["version"].version("7.2.4");
  spec.rocm_mirror = read_address(rocm["mirror"], spec.logins);
  if (rocm["packages"].is_set()) spec.rocm_packages = read_packages(rocm["packages"]);
  if (spec.rocm_packages && spec.rocm_from == RocmSource::amd_wheels)
    rocm["packages"].refuse_value("has no effect with amd-wheels", "name wheels in python.packages");
}

std::vector<util::Path> read_system_files(const Field& list, const std::vector<std::string>& patterns) {
  std::vector<util::Path> files;
  for (const Field& item : list.items()) {
    const std::string name = files.emplace_back(read_local_path(item)).filename();
    if (!is_plain_path(name) || !util::matches_any(patterns, name))
      item.refuse_value("cannot hold '" + name + "'", "name a file like " + util::join_words(patterns, "or"));
  }
  return files;
}

void read_system(const Field& system, Spec& spec) {
  system.allow_only({"packages", "repositories", "keys"});
  spec.system_packages = read_packages(system["packages"]);
  spec.repositories = read_system_files(system["repositories"], {"*.sources", "*.list", "*.pref", "*.repo"});
  spec.repository_keys = read_system_files(system["keys"], {"*.asc", "*.gpg", "*.key", "*.pub", "RPM-GPG-KEY*"});
}

void require_known_keys(const Field& root) {
  // Before the keys, since another schema has others.
  if (root["schema"].is_set() && root["schema"].integer() != kSchema)
    root["schema"].refuse_value("must be 1 for this version of gfxstack");
  root.allow_only({"schema", "name", "gpus", "base", "rocm", "system", "python", "conda", "components", "image", "site",
                   "check", "variants", "defaults", "module"});
}

void read_keys(const Field& root, const data::DataFiles& data, const Selection& selection, Spec& spec) {
  const gpu::Table table(data, selection.host);
  require_known_keys(root);
  const auto is_name = [](std::string_view name) {
    return is_image_name(name) && !util::contains(util::base_name(name), ":");
  };
  spec.name =
      root["name"]
          .required(R"("my-stack")")
          .line_that(
              is_name,
              "it names the image: use lower-case letters and digits, joined by . _ - or /; a tag goes in --tag");
  if (selection.gpus.empty() || root["gpus"].is_set()) spec.gpus = read_gpus(root["gpus"], table);
  if (!selection.gpus.empty()) spec.gpus = table.resolve(selection.gpus);
  if (spec.gpus.empty()) throw util::Error("the list of GPUs is empty", "name at least one GPU");
  root["base"].allow_only({"debian", "image", "distribution"});
  spec.base = read_base(root["base"]);
  spec.distribution = util::lower(root["base"]["distribution"].line());
  read_rocm(root["rocm"], spec);
  read_system(root["system"], spec);
  spec.python = read_python(root, spec.folder, spec.logins);
  spec.conda = read_conda(root["conda"], spec.logins);
  spec.components = read_components(root, spec.gpus, table, data, spec.logins);
  const auto uses_python = [](const Component& each) {
    return each.is_wheel() || !each.build_requires.empty() || !each.known.requirements_file.empty();
  };
  if (!spec.python && (spec.rocm_from == RocmSource::amd_wheels || std::ranges::any_of(spec.components, uses_python)))
    spec.python.emplace();
  spec.image = read_image_settings(root["image"]);
  if (spec.image.selftest) {
    Component selftest = selftest_component(spec.gpus);
    const auto clashes = [&](const Component& each) { return util::lower(each.name) == selftest.name; };
    if (std::ranges::any_of(spec.components, clashes))
      root["image"]["selftest"].refuse("image.selftest adds a component " + selftest.name + ", and the spec has one");
    spec.components.push_back(std::move(selftest));
  }
  spec.check = read_check_settings(root, table);
  spec.module = read_module_settings(root["module"]);
}

}  // namespace

std::string_view name_of(RocmSource source) { return kRocmSources.at(static_cast<std::size_t>(source)); }

RocmSource read_rocm_source(const Field& field) {
  return static_cast<RocmSource>(field.choice({kRocmSources[0], kRocmSources[1], kRocmSources[2], kRocmSources[3]}));
}

Base read_base(const Field& table) {
  if (table["debian"].is_set() && table["image"].is_set()) table.refuse_value("needs exactly one of debian and image");
  if (table["image"].is_set())
    return {.image = table["image"].line_that(is_image_reference, "write REGISTRY/NAME:TAG or REGISTRY/NAME@DIGEST")};
  if (!table["debian"].is_set()) return {};
  const auto is_suite = [](std::string_view text) { return is_plain_name(text) && text[0] >= 'a'; };
  return {.debian_suite = table["debian"].line_that(is_suite, "name a suite, such as bookworm or trixie")};
}

Spec parse(std::string_view text, const util::Path& file, const data::DataFiles& data, const Selection& selection) {
  const std::string plain_text = util::with_plain_encoding(text, file.string());
  const util::Value document = parse_document(plain_text, file);
  const Field root(document, file.string(), plain_text);
  require_known_keys(root);
  root["schema"].required("1");

  Spec spec{.file = file,
            .folder = file.has_parent_path() ? file.parent_path() : ".",
            .digest = codec::digest_of(plain_text),
            .variant = selection.variant,
            .variants = variant_names(root)};
  // A slip in a variant shows now, and not on the day that it is built.
  for (const Field& variant : root["variants"].members()) require_known_keys(variant);
  if (!spec.variant.empty() && !util::has(spec.variants, spec.variant)) {
    throw util::Error(file.string() + " has no variant '" + spec.variant + "'",
                      spec.variants.empty() ? "it has none" : "it has " + util::join_words(spec.variants, "and"));
  }
  const util::Value chosen = spec.variant.empty() ? document : with_variant(document, spec.variant);
  read_keys(Field(chosen, file.string(), plain_text), data, selection, spec);
  return spec;
}

Spec load(const util::Path& file_or_folder, const data::DataFiles& data, const Selection& selection) {
  std::error_code ignored;
  const util::Path file = std::filesystem::is_directory(file_or_folder, ignored)
                              ? (file_or_folder == "." ? util::Path(kFileName) : file_or_folder / kFileName)
                              : file_or_folder;
  if (!std::filesystem::exists(file, ignored)) {
    std::string help = "`gfxstack init` writes one";
    for (const char* name : {"Dockerfile", "Containerfile"})
      if (const util::Path recipe = file.parent_path() / name; std::filesystem::exists(recipe, ignored))
        help += "\nor build the " + std::string(name) + " there: `gfxstack build --file " +
                util::shell_quote(recipe.string()) + " CONTEXT --gpu LIST`";
    throw util::Error("there is no spec at " + file.string(), help);
  }
  return parse(util::read_file(file), file, data, selection);
}

CheckSettings load_check_settings(const util::Path& file, const gpu::Table& table) {
  const util::Value document = parse_document(util::with_plain_encoding(util::read_file(file), file.string()), file);
  const Field root(document, file.string());
  require_known_keys(root);
  return read_check_settings(root, table);
}

}  // namespace gfxstack::spec
