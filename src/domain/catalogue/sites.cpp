#include "domain/catalogue/sites.hpp"

#include "base/util/names.hpp"
#include "base/util/text.hpp"

namespace gfxstack::catalogue {
namespace {

void read_key(const std::string& key, const util::Value& value, Site& site) {
  if (key == "provided") {
    site.provided = value.strings();
  } else if (key == "cpus") {
    site.cpus = value.strings();
  } else if (key == "binds") {
    for (const std::string& text : value.strings()) site.binds.push_back(read_bind(text));
  } else if (key == "variables") {
    for (const auto& [variable, text] : value.object()) {
      require_variable_name(variable);
      site.variables.emplace_back(variable, text.is_integer() ? std::to_string(text.integer()) : text.string());
    }
  } else if (key != "source") {
    throw util::Error("a site has no such key", "the keys are provided, binds, cpus, variables and source");
  }
}

Site read_site(const std::string& name, const util::Value& entry) {
  Site site{.name = name};
  for (const auto& [key, value] : entry.object()) {
    try {
      read_key(key, value, site);
    } catch (const util::Error& error) {
      throw error.within(std::string(name).append(".").append(key));
    }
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
  if (!util::is_variable_name(name)) throw util::Error("'" + name + "' cannot name a variable");
}

Site find_site(const std::string& name, const data::DataFiles& data) {
  const std::string wanted = util::lower(name);
  std::vector<std::string> names;
  const auto site = data.load("sites.toml", [&](const util::Value& sites) -> std::optional<Site> {
    for (const auto& [known, entry] : sites.object()) {
      if (known == wanted) return read_site(known, entry);
      names.push_back(known);
    }
    return std::nullopt;
  });
  if (!site)
    throw util::Error("unknown site '" + name + "'",
                      "the known ones are: " + util::join(names, ", ") +
                          "\nfor your own, name the folder of a sites.toml with --data-dir");
  return *site;
}

}  // namespace gfxstack::catalogue
