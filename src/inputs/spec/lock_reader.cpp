#include "base/codec/digest.hpp"
#include "base/util/encoding.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/lock.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

using From = LockedPackage::From;

constexpr std::int64_t kLockSchema = 1;
constexpr const char* kRedo = "restore the file, or delete it and run `gfxstack lock`";

bool is_word(std::string_view text) { return is_git_ref(util::replace_all(text, "!", ".")); }
bool is_locked_range(std::string_view text) { return is_word("x" + util::join(util::split(text, "<>=!~,* "), "")); }
bool is_channel(std::string_view text) { return is_word(text) || is_plain_address(text); }

std::string needed(const Field& field, bool (*is_valid)(std::string_view)) {
  if (!field.is_set()) field.refuse_value("is missing", kRedo);
  return field.line_that(is_valid, kRedo);
}

std::string optional(const Field& field, bool (*is_valid)(std::string_view)) {
  return field.is_set() ? needed(field, is_valid) : "";
}

const std::string& name_of_member(const Field& member) {
  if (!is_project_name(member.key())) member.refuse("a package cannot be named '" + member.key() + "'", kRedo);
  return member.key();
}

LockedPackage read_package(const Field& entry) {
  entry.allow_only({"version", "index", "url", "git", "file", "ref", "commit", "subdirectory", "source", "sha256"});
  LockedPackage package{.name = name_of_member(entry),
                        .version = optional(entry["version"], is_word),
                        .ref = optional(entry["ref"], is_git_ref),
                        .subdirectory = optional(entry["subdirectory"], is_plain_path),
                        .sha256 = entry["sha256"].items_that(is_sha256, kRedo),
                        .is_source = entry["source"].flag()};
  if (entry["git"].is_set()) {
    package.from = From::git;
    package.place = needed(entry["git"], is_plain_address);
    package.commit = needed(entry["commit"], is_commit);
    return package;
  }
  if (package.sha256.empty()) entry["sha256"].refuse_value("is missing", kRedo);
  if (entry["url"].is_set()) {
    package.from = From::url;
    package.place = needed(entry["url"], is_plain_address);
  } else if (entry["file"].is_set()) {
    package.from = From::file;
    package.place = needed(entry["file"], [](std::string_view path) { return is_plain_path(util::base_name(path)); });
  } else {
    package.version = needed(entry["version"], is_word);
    if (entry["index"].is_set() && entry["index"].choice({"torch"}) == 0) package.from = From::torch_index;
  }
  return package;
}

std::vector<LockedPackage> read_locked_packages(const Field& table) {
  std::vector<LockedPackage> packages;
  for (const Field& entry : table.members()) packages.push_back(read_package(entry));
  return packages;
}

PythonChoice read_python_choice(const Field& table) {
  table.allow_only(
      {"version", "prefix", "interpreter", "torch_from", "torch_row", "torch_index", "torch_range", "left_out"});
  return {.version = needed(table["version"], is_word),
          .prefix = read_prefix(table["prefix"]),
          .interpreter = static_cast<Interpreter>(table["interpreter"].choice({"distribution", "base", "conda"})),
          .torch_from = static_cast<TorchSource>(table["torch_from"].choice({"index", "base", "component"})),
          .torch_row = optional(table["torch_row"], is_word),
          .torch_index = optional(table["torch_index"], is_plain_address),
          .torch_range = optional(table["torch_range"], is_locked_range),
          .left_out = table["left_out"].items_that(is_project_name, kRedo)};
}

LockedComponent read_component(const Field& table) {
  table.allow_only({"git", "ref", "commit", "url", "sha256", "wheel", "version", "requires", "needs",
                    "uses_torch_index", "build_packages"});
  return {.name = name_of_member(table),
          .git = optional(table["git"], is_plain_address),
          .ref = optional(table["ref"], is_git_ref),
          .commit = table["git"].is_set() ? needed(table["commit"], is_commit) : "",
          .url = optional(table["url"], is_plain_address),
          .sha256 = table["url"].is_set() ? needed(table["sha256"], is_sha256) : "",
          .wheel = optional(table["wheel"], is_project_name),
          .version = optional(table["version"], is_python_version),
          .requirements = table["requires"].item_lines(),
          .needs = table["needs"].items_that(is_project_name, kRedo),
          .uses_torch_index = table["uses_torch_index"].flag(),
          .build_packages = read_locked_packages(table["build_packages"])};
}

Pins read_pins(const Field& table) {
  table.allow_only({"inputs", "gpus", "base", "rocm", "python", "packages", "build_packages", "conda", "components"});
  const Field base = table["base"];
  base.allow_only({"debian", "image", "digest", "id", "distribution", "manager", "glibc"});
  table["rocm"].allow_only({"from", "version"});
  base["manager"].choice({"apt", "dnf", "zypper"});
  Pins pins{.inputs = needed(table["inputs"], codec::is_digest),
            .gpus = table["gpus"].item_lines(),
            .choice = Choice{.base = read_base(base),
                             .distribution = optional(base["distribution"], is_word),
                             .manager = base["manager"].line(),
                             .glibc = optional(base["glibc"], is_word),
                             .rocm_from = read_rocm_source(table["rocm"]["from"]),
                             .rocm_version = optional(table["rocm"]["version"], is_word)},
            .base_digest = optional(base["digest"], codec::is_digest),
            .base_id = optional(base["id"], codec::is_digest),
            .packages = read_locked_packages(table["packages"]),
            .build_packages = read_locked_packages(table["build_packages"])};
  if (pins.choice.base.empty()) base.refuse_value("names no base", kRedo);
  if (table["python"].is_set()) pins.choice.python = read_python_choice(table["python"]);
  for (const Field& entry : table["conda"].members()) {
    entry.allow_only({"version", "channel", "file", "sha256"});
    pins.conda.push_back({name_of_member(entry), needed(entry["version"], is_word),
                          needed(entry["channel"], is_channel), needed(entry["file"], is_word),
                          needed(entry["sha256"], is_sha256)});
  }
  for (const Field& entry : table["components"].members()) pins.components.push_back(read_component(entry));
  return pins;
}

}  // namespace

util::Path lock_file_of(const Spec& spec) {
  util::Path file = spec.file;
  return file.extension() == ".toml" ? file.replace_extension(".lock") : file += ".lock";
}

Lock parse_lock(std::string_view text, const std::string& file) {
  const util::Value document = [&] {
    try {
      return util::parse_toml(util::with_plain_encoding(text, file), file);
    } catch (const util::Error& error) {
      throw util::Error(error.what(), kRedo);
    }
  }();
  const Field root(document, file);
  if (!root["schema"].is_set()) root["schema"].refuse_value("is missing", kRedo);
  if (root["schema"].integer() != kLockSchema)
    root["schema"].refuse_value("must be 1 for this version of gfxstack", "a later one may have written this lock");
  root.allow_only({"schema", "default", "variants"});
  Lock lock;
  if (root["default"].is_set()) lock[""] = read_pins(root["default"]);
  for (const Field& variant : root["variants"].members()) lock[variant.key()] = read_pins(variant);
  return lock;
}

}  // namespace gfxstack::spec
