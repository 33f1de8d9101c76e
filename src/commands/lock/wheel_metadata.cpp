#include "commands/lock/wheel_metadata.hpp"

#include <fmt/core.h>

#include "base/util/encoding.hpp"
#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "domain/python/requirement.hpp"
#include "inputs/spec/names.hpp"
#include "inputs/spec/requirements.hpp"

namespace gfxstack::lock {
namespace {

using spec::WheelMetadata;
using util::Value;

// For a catalogue entry whose build takes whatever version it is told.
constexpr const char* kNoVersion = "0.0.0";

std::string for_extra(const std::string& requirement, const std::string& extra) {
  const std::string marker = python::Requirement::parse(requirement).marker;
  return fmt::format("{} ; {}extra == '{}'", util::trim(requirement.substr(0, requirement.find(';'))),
                     marker.empty() ? "" : "(" + marker + ") and ", extra);
}

WheelMetadata from_project(const Value& project) {
  WheelMetadata found{project["name"].string(), project["version"].string()};
  if (project.is_null() || util::has(project["dynamic"].strings(), "dependencies")) return found;
  found.requirements = project["dependencies"].strings();
  for (const auto& [extra, requirements] : project["optional-dependencies"].object())
    for (const std::string& requirement : requirements.strings())
      found.requirements->push_back(for_extra(requirement, extra));
  return found;
}

// What a source archive says of itself. Before version 2.2 of the format, its requirements promise nothing.
WheelMetadata from_package_info(const std::string& text) {
  const std::string headers = text.substr(0, text.find("\n\n"));
  WheelMetadata found{util::header_value(headers, "Name"), util::header_value(headers, "Version")};
  if (util::Version(util::header_value(headers, "Metadata-Version")) < util::Version("2.2") ||
      util::contains(util::lower(headers), "dynamic: requires-dist"))
    return found;
  found.requirements.emplace();
  for (const std::string_view line : util::split(headers, "\n"))
    if (line.starts_with("Requires-Dist:")) found.requirements->push_back(util::header_value(line, "Requires-Dist"));
  return found;
}

void fill_gaps(WheelMetadata& metadata, const WheelMetadata& from) {
  if (metadata.name.empty()) metadata.name = from.name;
  if (metadata.version.empty()) metadata.version = from.version;
  if (!metadata.requirements) metadata.requirements = from.requirements;
}

std::string version_in_file(const spec::CatalogueFacts& known, SourceFiles& files) {
  const std::string text = known.version_file.empty() ? "" : files.read(known.version_file).value_or("");
  const std::size_t start = text.find(known.version_after);
  if (start == std::string::npos) return "";
  for (const std::string_view word :
       util::split(std::string_view(text).substr(start + known.version_after.size()), " \t\r\n=:,\"'"))
    if (spec::is_python_version(word) && util::contains(word, ".")) return std::string(word);
  return "";
}

// A project may name a private repository with its login, or a path.
void remove_logins(std::vector<std::string>& requirements) {
  spec::Logins discarded;
  for (std::string& line : requirements) line = spec::plain_requirement(line, discarded);
}

// Gives each bare name the pin that the text has for it in quotes, as setup.py files write them.
void apply_pins(std::string_view text, std::vector<std::string>& requirements,
                std::vector<std::string>& build_requires) {
  for (const std::string_view word : util::split(text, "\"'")) {
    const std::size_t equals = word.find("==");
    const auto found = std::ranges::find(requirements, word.substr(0, equals));
    if (equals == std::string_view::npos || found == requirements.end() ||
        !spec::is_python_version(word.substr(equals + 2)))
      continue;
    build_requires.push_back(*found = word);
  }
}

}  // namespace

std::vector<std::string> requirements_in(const std::string& file, SourceFiles& files) {
  std::vector<std::string> lines;
  std::vector<util::Path> names{file};
  for (std::size_t i = 0; i < names.size() && i < spec::kMostRequirementFiles; ++i) {
    const util::Path name = names[i];
    const std::optional<std::string> bytes =
        name.is_absolute() || *name.begin() == ".." ? std::nullopt : files.read(name);
    if (!bytes) throw util::Error("its source has no " + name.string());
    const std::string text = util::with_plain_encoding(*bytes, name.string());
    for (const std::string_view whole : util::split(text, "\n")) {
      const std::string_view line = util::trim(whole.substr(0, std::min(whole.find(" #"), whole.find("\t#"))));
      if (line.starts_with("-r "))
        util::add_once(names, (name.parent_path() / util::trim(line.substr(3))).lexically_normal());
      if (!line.empty() && line[0] != '#' && line[0] != '-') lines.emplace_back(line);
    }
  }
  remove_logins(lines);
  return lines;
}

std::string version_in_ref(const std::string& ref) {
  const std::string tag = ref.substr(ref.starts_with("tags/") ? 5 : 0);
  const std::string version = tag.substr(tag.starts_with('v') ? 1 : 0);
  const bool is_release = util::glob_match("[0-9]*.[0-9]*", version) && !util::glob_match("*[!0-9]", version);
  return is_release && spec::is_python_version(version) && !util::contains(version, "_") ? version : "";
}

ExpectedWheel expect_wheel(const spec::Component& component, SourceFiles& files) {
  WheelMetadata metadata = component.metadata;
  ExpectedWheel expected;
  const spec::CatalogueFacts& known = component.known;
  const std::string project = known.project_file.empty() ? "pyproject.toml" : known.project_file;
  if (!metadata.requirements && !known.requirements_file.empty())
    metadata.requirements = requirements_in(known.requirements_file, files);
  if (const std::optional<std::string> text = files.read(project)) {
    const Value document = util::parse_toml(util::with_plain_encoding(*text, project), project);
    fill_gaps(metadata, from_project(document["project"]));
    const Value& backend_needs = document["build-system"]["requires"];
    expected.build_requires =
        backend_needs.is_null() ? std::vector<std::string>{"setuptools", "wheel"} : backend_needs.strings();
  } else {
    expected.build_requires = {"setuptools", "wheel"};
  }
  if (const std::optional<std::string> text = files.read("PKG-INFO"))
    fill_gaps(metadata, from_package_info(util::replace_all(*text, "\r\n", "\n")));
  fill_gaps(metadata, {.version = version_in_ref(component.ref)});
  if (metadata.version.empty()) metadata.version = version_in_file(known, files);
  if (!known.metadata.name.empty()) {
    fill_gaps(metadata, known.metadata);
    fill_gaps(metadata, {.version = kNoVersion, .requirements = std::vector<std::string>()});
    // The catalogue's list is the one for building without isolation.
    expected.build_requires.clear();
  }
  if (!spec::is_project_name(metadata.name) || !spec::is_python_version(metadata.version)) {
    throw util::Error("its source has no static name and version, and `lock` builds nothing",
                      R"(add metadata = { name = "...", version = "...", requires = [...] })");
  }
  expected.package = {util::normal_name(metadata.name), metadata.version,
                      metadata.requirements.value_or(std::vector<std::string>())};
  if (!known.pins_file.empty())
    apply_pins(files.read(known.pins_file).value_or(""), expected.package.requirements, expected.build_requires);
  remove_logins(expected.package.requirements);
  remove_logins(expected.build_requires);
  return expected;
}

}  // namespace gfxstack::lock
