#include "commands/lock/uv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "domain/python/requirement.hpp"
#include "inputs/spec/toml_text.hpp"

namespace gfxstack::lock {
namespace {

using spec::LockedPackage;
using util::Value;
using util::Version;

// For a base whose glibc is not known: what torch needs anyway.
constexpr const char* kUsualGlibc = "2.28";

// uv has names for 2.17, 2.28, and 2.31 to 2.40.
unsigned glibc_minor(const std::string& glibc) {
  const unsigned minor = Version(glibc.empty() ? kUsualGlibc : glibc).part(1);
  return minor < 28 ? 17 : minor < 31 ? 28 : std::min(minor, 40U);
}

std::string settings_of(const UvRequest& request, const util::Path& family) {
  Value indexes = Value::Array{Value::Object{{"url", "file://" + family.string()}}};
  for (const std::string& url : request.extra_indexes) indexes.push(Value::Object{{"url", url}});
  for (const std::string& url : request.find_links) indexes.push(Value::Object{{"url", url}, {"format", "flat"}});
  if (!request.index.empty()) indexes.push(Value::Object{{"url", request.index}, {"default", true}});
  Value metadata = Value::Array();
  for (const auto& [name, version, requirements, is_built] : request.provided) {
    std::vector<std::string> extras;
    for (const std::string& text : requirements)
      if (const std::string extra = python::Requirement::parse(text).extra(); !extra.empty())
        util::add_once(extras, extra);
    metadata.push(Value::Object{
        {"name", name}, {"version", version}, {"requires-dist", requirements}, {"provides-extras", extras}});
  }
  return fmt::format("index = {}\ndependency-metadata = {}\n", spec::toml_value(indexes), spec::toml_value(metadata));
}

// uv keeps what its output file already has.
std::string preferences_of(const std::vector<LockedPackage>& packages) {
  Value entries = Value::Array();
  for (const LockedPackage& package : packages) {
    Value& entry = entries.push(Value::Object{{"name", package.name}, {"version", package.version}});
    if (package.from == LockedPackage::From::git) {
      entry.add("vcs", Value::Object{{"type", "git"},
                                     {"url", package.place},
                                     {"requested-revision", package.ref},
                                     {"commit-id", package.commit}});
    }
  }
  return "lock-version = \"1.0\"\ncreated-by = \"gfxstack\"\npackages = " + spec::toml_value(entries) + "\n";
}

void add_file(const Value& file, Resolved& resolved) {
  const std::string& hash = file["hashes"]["sha256"].string();
  if (!hash.empty()) return util::add_once(resolved.package.sha256, util::lower(hash));
  resolved.unhashed.push_back(file["url"].is_null() ? "file://" + file["path"].string() : file["url"].string());
}

std::string plain_address(const Value& address) {
  spec::Logins discarded;
  return spec::without_login(address.string(), discarded);
}

Resolved read_package(const Value& entry, const UvRequest& request) {
  Resolved resolved{{.name = entry["name"].string(), .version = entry["version"].string()}};
  LockedPackage& package = resolved.package;
  if (const Value& repository = entry["vcs"]; !repository.is_null()) {
    package.from = LockedPackage::From::git;
    package.place = plain_address(repository["url"]);
    package.ref = repository["requested-revision"].string();
    package.commit = repository["commit-id"].string();
    package.subdirectory = repository["subdirectory"].string();
  } else if (const Value& archive = entry["archive"]; !archive.is_null()) {
    const bool is_local = archive["url"].is_null() || archive["url"].string().starts_with("file:");
    package.from = is_local ? LockedPackage::From::file : LockedPackage::From::url;
    package.place =
        is_local ? archive[archive["path"].is_null() ? "url" : "path"].string() : plain_address(archive["url"]);
    package.subdirectory = archive["subdirectory"].string();
    package.is_source = !util::contains(package.place, ".whl");
    if (!is_local) add_file(archive, resolved);
  } else {
    // Older releases of uv list the wheels of every platform.
    for (const Value& wheel : entry["wheels"].array()) {
      const std::string& place = wheel[wheel["url"].is_null() ? "path" : "url"].string();
      if (can_install(util::base_name(place.substr(0, place.find_first_of("?#"))), request.python, request.glibc))
        add_file(wheel, resolved);
      resolved.is_compiled = resolved.is_compiled || !util::contains(place, "-any.whl");
    }
    package.is_source = package.sha256.empty() && resolved.unhashed.empty();
    if (package.is_source && entry["sdist"].is_null())
      throw util::Error(
          fmt::format("{} {} has no file that Python {} can install", package.name, package.version, request.python));
    if (package.is_source) add_file(entry["sdist"], resolved);
  }
  return resolved;
}

std::string explanation_in(const std::string& errors, const util::Path& scratch) {
  std::string text = util::replace_all(errors, "file://" + (scratch / "family").string(), "the ROCm index or the base");
  for (const std::string_view drawing : {"×", "╰─▶", "├─▶", "│"}) text = util::replace_all(text, drawing, "");
  std::vector<std::string> lines;
  for (const std::string_view line : util::split(text, "\n"))
    if (!util::trim(line).empty() && !util::trim(line).starts_with("warning:")) lines.emplace_back(util::trim(line));
  return util::join(lines, "\n");
}

bool python_tag_fits(std::string_view tag, std::string_view abi, unsigned minor) {
  if (tag == "py3") return abi == "none";
  if (!tag.starts_with("py3") && !tag.starts_with("cp3")) return false;
  const std::uint64_t its_minor = util::parse_unsigned(tag.substr(3)).value_or(UINT32_MAX);
  if (tag.starts_with("py") || util::contains(abi, "abi3")) return its_minor <= minor;
  return its_minor == minor && (abi == "none" || abi == tag);
}

bool platform_tag_fits(std::string_view tag, unsigned glibc) {
  if (tag == "any" || tag == "linux_x86_64") return true;
  if (!tag.starts_with("manylinux") || !tag.ends_with("_x86_64")) return false;
  return !tag.starts_with("manylinux_2_") || Version(tag.substr(12)).part(0) <= glibc;
}

// Returns what uv writes to `output`, whose name chooses the format.
std::string compile(const UvRequest& request, const FamilyIndex& family, const Access& access,
                    const std::string& output) {
  if (!util::find_program("uv"))
    throw util::Error("locking Python packages needs uv, which is not installed", "install it: pip install uv");
  const util::ScratchFolder scratch;
  const util::Path folder = std::filesystem::absolute(scratch.path());
  family.write(folder / "family", request.provided);
  std::vector<std::string> overrides = request.overrides;
  std::erase_if(overrides, [&](const std::string& line) {
    return util::has(request.dropped, python::Requirement::parse(line).name);
  });
  for (const std::string& name : request.dropped) overrides.push_back(name + "; sys_platform == 'never'");
  util::write_file(folder / "requirements.txt", util::join(request.requirements, "\n"));
  util::write_file(folder / "constraints.txt", util::join(request.constraints, "\n"));
  util::write_file(folder / "overrides.txt", util::join(overrides, "\n"));
  util::write_file(folder / "uv.toml", settings_of(request, folder / "family"));
  util::write_file(folder / "pylock.toml", preferences_of(request.preferred));

  const util::Completed completed =
      access.run({"uv", "pip", "compile", "--quiet", "--color=never", "--no-python-downloads", "--directory", folder,
                  "--config-file", folder / "uv.toml", "requirements.txt", "--constraints=constraints.txt",
                  "--overrides=overrides.txt", "--python-version=" + request.python,
                  fmt::format("--python-platform=x86_64-manylinux_2_{}", glibc_minor(request.glibc)),
                  "--annotation-style=line", "--output-file=" + output},
                 // The preview wheel of bitsandbytes has another version in its name than in its metadata.
                 {{"UV_SKIP_WHEEL_FILENAME_CHECK", "1"}, {"UV_NATIVE_TLS", "1"}, {"UV_NO_WRAP", "1"}});
  if (completed.status != 0) {
    const std::string explanation = explanation_in(completed.errors, folder);
    if (util::contains(explanation, "No solution found"))
      throw NoSolution("the Python packages have conflicting requirements", explanation);
    throw util::Error("uv could not resolve the Python packages", explanation);
  }

  return util::read_file(folder / output);
}

}  // namespace

bool can_install(std::string_view wheel, const std::string& python, const std::string& glibc) {
  const std::vector<std::string_view> parts = util::split(wheel.substr(0, wheel.rfind(".whl")), "-");
  if (parts.size() < 5) return false;
  const std::string_view abi = parts[parts.size() - 2];
  return std::ranges::any_of(
             util::split(parts[parts.size() - 3], "."),
             [&](std::string_view tag) { return python_tag_fits(tag, abi, Version(python).part(1)); }) &&
         std::ranges::any_of(util::split(parts.back(), "."),
                             [&](std::string_view tag) { return platform_tag_fits(tag, glibc_minor(glibc)); });
}

std::vector<Resolved> run_uv(const UvRequest& request, const FamilyIndex& family, const Access& access) {
  std::vector<Resolved> packages;
  const Value result = util::parse_toml(compile(request, family, access, "pylock.toml"), "uv's result");
  for (const Value& entry : result["packages"].array()) packages.push_back(read_package(entry, request));
  return packages;
}

// A line reads `name==1.0  # via one, other`.
std::map<std::string, std::vector<std::string>> find_requirers(const UvRequest& request, const FamilyIndex& family,
                                                               const Access& access) {
  constexpr std::string_view kVia = "# via ";
  std::map<std::string, std::vector<std::string>> requirers;
  const std::string text = compile(request, family, access, "resolved.txt");
  for (const std::string_view line : util::split(text, "\n"))
    if (const std::size_t via = line.find(kVia); via != std::string_view::npos)
      for (const std::string_view name : util::split(line.substr(via + kVia.size()), ", "))
        requirers[std::string(line.substr(0, line.find_first_of("= ")))].emplace_back(name);
  return requirers;
}

}  // namespace gfxstack::lock
