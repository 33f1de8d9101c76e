#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// Stands for the user's name in a site's variables.
inline constexpr std::string_view kUserPlaceholder = "{user}";

struct Bind {
  std::string source;  // on the host
  std::string text;    // SOURCE[:DESTINATION[:ro|rw]], with no comma
  std::string destination;

  // As Docker takes it, for which a lone path is a new volume.
  std::string with_destination() const { return text == source ? source + ":" + source : text; }
};

// Anything but that form is an Error.
Bind read_bind(const std::string& text);

void require_variable_name(const std::string& name);

// An entry of data/sites.toml, which explains the fields.
struct Site {
  std::string name;
  std::vector<std::string> provided;
  std::vector<Bind> binds;
  std::vector<std::string> cpus;
  std::vector<std::pair<std::string, std::string>> variables;
};

// An unknown site is an Error.
Site find_site(const std::string& name, const data::DataFiles& data);

}  // namespace gfxstack::catalogue
