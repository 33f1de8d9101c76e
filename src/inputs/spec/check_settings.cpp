#include "inputs/spec/check_settings.hpp"

#include "base/util/text.hpp"
#include "inputs/spec/gpus.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

std::string filled(const Field& field) {
  std::string text(util::trim(field.line()));
  if (field.is_set() && text.empty()) field.refuse_value("is empty");
  return text;
}

std::vector<std::string> read_policy(const Field& list) {
  std::vector<std::string> requirements;
  for (const Field& item : list.items()) {
    const std::string& text = requirements.emplace_back(filled(item));
    const std::string_view name = util::trim(std::string_view(text).substr(0, text.find_first_of("<>=!~")));
    if (name.empty() || name.find_first_of(" ,") != std::string_view::npos)
      item.refuse_value("cannot hold '" + text + "'", "each item is one package: NAME, or NAME>=VERSION and the like");
  }
  return requirements;
}

std::vector<std::string> read_provided(const Field& list) {
  std::vector<std::string> provided;
  for (const Field& item : list.items()) {
    const std::string& text = provided.emplace_back(filled(item));
    if (text.find_first_of(" ,\"'$\\`") != std::string::npos)
      item.refuse_value("cannot hold '" + text + "'",
                        "each item is one path or library name, with no space, comma, quote, backslash or $");
  }
  return provided;
}

std::chrono::sys_days read_date(const Field& field) {
  const std::string text = field.line();
  if (util::glob_match("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]", text)) {
    const auto number = [&](std::size_t start, std::size_t digits) { return std::stoi(text.substr(start, digits)); };
    const std::chrono::year_month_day date = std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2);
    if (date.ok()) return date;
  }
  field.refuse_value("cannot be '" + text + "'", "write a date as YYYY-MM-DD");
}

report::Ignore read_ignore(const Field& entry, const gpu::Table& table) {
  entry.allow_only({"rule", "path", "package", "gpus", "expires", "reason"});
  report::Ignore ignore{.rule = filled(entry["rule"].required(R"("missing-gpu-code")")),
                        .path = filled(entry["path"]),
                        .package = filled(entry["package"]),
                        .reason = util::one_line(entry["reason"].required(R"("never run on the nodes")").lines()),
                        .origin = entry.place()};
  if (ignore.reason.empty()) entry["reason"].refuse_value("is empty", "say why the finding does no harm");
  if (entry["gpus"].is_set())
    for (const gpu::Gpu& gpu : read_gpus(entry["gpus"], table)) ignore.gpus.push_back(gpu.target);
  if (entry["expires"].is_set()) ignore.expires = read_date(entry["expires"]);
  return ignore;
}

}  // namespace

CheckSettings read_check_settings(const Field& root, const gpu::Table& table) {
  const Field check = root["check"];
  check.allow_only({"ignore", "require", "forbid", "provided"});
  CheckSettings settings{.site = util::lower(filled(root["site"])),
                         .provided = read_provided(check["provided"]),
                         .require = read_policy(check["require"]),
                         .forbid = read_policy(check["forbid"])};
  if (root["site"].is_set() && !is_plain_name(settings.site))
    root["site"].refuse_value("cannot be '" + settings.site + "'", "name an entry of data/sites.toml");
  for (const Field& entry : check["ignore"].tables()) settings.ignores.push_back(read_ignore(entry, table));
  return settings;
}

}  // namespace gfxstack::spec
