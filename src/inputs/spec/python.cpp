#include "inputs/spec/python.hpp"

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "inputs/spec/names.hpp"
#include "inputs/spec/requirements.hpp"
#include "inputs/spec/values.hpp"

namespace gfxstack::spec {
namespace {

constexpr const char* kOneName = "each item is a package's name, in which * is allowed";

std::vector<std::string> read_addresses(const Field& list, Logins& logins) {
  std::vector<std::string> addresses;
  for (const Field& item : list.items()) addresses.push_back(read_address(item, logins));
  return addresses;
}

// Files may name indexes, which join those of the table.
Requirements read_files(const Field& list, const util::Path& folder, Logins& logins, Python& python) {
  Requirements read{.index = python.index, .hashes = python.hashes, .files = python.files};
  for (const Field& item : list.items()) {
    try {
      read_requirements_file(folder, read_local_path(item), logins, read);
    } catch (const util::Error& error) {
      item.refuse(error.what(), error.help());
    }
  }
  python.index = read.index;
  python.hashes = read.hashes;
  python.files = read.files;
  for (const std::string& index : read.extra_indexes) util::add_once(python.extra_indexes, index);
  for (const std::string& page : read.find_links) util::add_once(python.find_links, page);
  util::append(python.constraints, read.constraints);
  return read;
}

bool is_range(std::string_view text) {
  return text.empty() || (util::contains("<>=!~", text.substr(0, 1)) &&
                          is_project_name("x" + util::join(util::split(text, "<>=!~,*+ "), "")));
}

bool is_conda_package(std::string_view text) {
  return is_project_name(text.substr(0, 1)) && is_project_name(util::join(util::split(text, "<>=!~,*|:/+ "), ""));
}

}  // namespace

std::optional<Python> read_python(const Field& root, const util::Path& folder, Logins& logins) {
  const Field table = root["python"];
  if (!table.is_set() && !root["conda"].is_set()) return std::nullopt;
  table.allow_only({"version", "prefix", "packages", "requirements", "constraints", "overrides", "exclude", "index",
                    "extra_indexes", "find_links", "torch_index", "torch_range", "torch_from", "bytecode"});
  Python python;
  python.version = table["version"].version("3.12");
  python.exclude = table["exclude"].items_that(is_project_pattern, kOneName);
  python.index = read_address(table["index"], logins);
  python.extra_indexes = read_addresses(table["extra_indexes"], logins);
  python.find_links = read_addresses(table["find_links"], logins);
  python.torch_index = read_address(table["torch_index"], logins);
  python.bytecode = table["bytecode"].flag();
  if (const util::Version version(python.version); !version.empty()) {
    if (version.part(0) != 3 || version.part(1) < 8 || version.major_minor() != python.version)
      table["version"].refuse_value("cannot be " + python.version, "name a series from 3.8 on, such as \"3.12\"");
  }
  if (table["prefix"].is_set()) python.prefix = read_prefix(table["prefix"]);
  if (table["torch_range"].is_set())
    python.torch_range = table["torch_range"].line_that(is_range, "write a range such as \">=2.9,<2.12\"");
  if (table["torch_from"].is_set())
    python.torch_from = static_cast<TorchSource>(table["torch_from"].choice({"index", "base"}));

  Requirements asked = read_files(table["requirements"], folder, logins, python);
  read_requirement_list(table["packages"], logins, asked);
  python.packages = asked.lines;
  python.wheels = asked.wheels;
  const auto lines_of = [&](const Field& list) {
    const Requirements read = read_files(list, folder, logins, python);
    if (!read.wheels.empty())
      list.refuse_value("cannot name the wheel " + read.wheels[0].string(), "list it in python.packages");
    return read.lines;
  };
  const std::vector<std::string> constraints = lines_of(table["constraints"]);
  util::append(python.constraints, constraints);
  python.overrides = lines_of(table["overrides"]);
  return python;
}

std::optional<Conda> read_conda(const Field& table, Logins& logins) {
  if (!table.is_set()) return std::nullopt;
  table.allow_only({"channels", "packages", "exclude"});
  Conda conda{.packages = table["packages"].items_that(is_conda_package, "each item is NAME, or NAME>=VERSION"),
              .exclude = table["exclude"].items_that(is_project_pattern, kOneName)};
  for (const Field& channel : table["channels"].items()) {
    conda.channels.push_back(util::contains(channel.line(), "://")
                                 ? read_address(channel, logins)
                                 : channel.line_that(is_git_ref, "each item is a channel's name or address"));
  }
  return conda;
}

}  // namespace gfxstack::spec
