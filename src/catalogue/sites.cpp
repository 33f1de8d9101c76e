#include "catalogue/sites.hpp"

#include "util/text.hpp"

namespace gfxstack::catalogue {
namespace {

Site read_site(const std::string& name, const util::Value& entry) {
  Site site{.name = name, .provided = entry["provided"].strings(), .cpus = entry["cpus"].strings()};
  for (const std::string& text : entry["binds"].strings()) site.binds.push_back(read_bind(text));
  for (const auto& [variable, value] : entry["variables"].object()) {
    require_variable_name(variable);
    site.variables.emplace_back(variable, value.string());
  }
  return site;
}

}  // namespace

Bind read_bind(const std::string& text) {
  const std::vector<std::string_view> parts = util::split(text, ":");
  const bool is_sound = text.starts_with('/') && !util::contains(text, ",") && util::join(parts, ":") == text &&
                        parts.size() <= 3 && (parts.size() < 2 || parts[1].starts_with('/')) &&
                        (parts.size() < 3 || parts[2] == "ro" || parts[2] == "rw");
  if (!is_sound) throw util::Error("'" + text + "' is not a bind", "write /SOURCE[:/DESTINATION[:ro]], with no comma");
  return {std::string(parts[0]), text, std::string(parts[parts.size() > 1 ? 1 : 0])};
}

void require_variable_name(const std::string& name) {
  if (!util::glob_match("[A-Za-z_]*", name) || util::glob_match("*[!A-Za-z0-9_]*", name))
    throw util::Error("'" + name + "' cannot name a variable");
}

Site find_site(const std::string& name, const gpu::DataFiles& data) {
  const std::string wanted = util::lower(name);
  std::vector<std::string> names;
  const auto site = data.load("sites.toml", [&](const util::Value& sites) -> std::optional<Site> {
    for (const auto& [known, entry] : sites.object()) {
      if (known == wanted) return read_site(known, entry);
      names.push_back(known);
    }
    return std::nullopt;
  });
  if (!site) throw util::Error("unknown site '" + name + "'", "the known ones are: " + util::join(names, ", "));
  return *site;
}

}  // namespace gfxstack::catalogue
