#include "inputs/spec/values.hpp"

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

util::Path normal_path(std::string_view text) {
  const util::Path path = util::Path(text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

bool is_prefix(std::string_view text) {
  const std::string path = normal_path(text).string() + "/";
  // Stages keep sources and output in the last two.
  return is_plain_path(text) && text[0] == '/' && !path.starts_with("//") && !path.starts_with("/src/") &&
         !path.starts_with("/out/");
}

}  // namespace

std::vector<std::string> read_packages(const Field& list) {
  return list.items_that(is_package, "each item is one package: NAME or NAME=VERSION");
}

Pairs read_variables(const Field& table) {
  Pairs variables;
  for (const Field& variable : table.members()) {
    if (!util::is_variable_name(variable.key())) variable.refuse("a variable cannot be named '" + variable.key() + "'");
    variables.emplace_back(variable.key(), variable.line());
  }
  return variables;
}

util::Path read_local_path(const Field& field) {
  util::Path path = normal_path(field.line());
  if (path.empty()) field.refuse_value("is empty", "the spec's own folder is \".\"");
  return path;
}

std::string read_prefix(const Field& field) {
  return normal_path(field.line_that(is_prefix, "use an absolute path with no spaces, such as /opt/app"));
}

std::vector<std::pair<std::string, util::Path>> read_file_map(const Field& table) {
  std::vector<std::pair<std::string, util::Path>> files;
  for (const Field& file : table.members()) {
    const std::string& destination = file.key();
    if (destination[0] != '/' || util::printable(destination) != destination ||
        destination.find_first_of("$\\\"'") != std::string::npos) {
      file.refuse("'" + destination + "' cannot be a path in the image",
                  "write \"/absolute/destination\" = \"source\", with no quote, backslash or $");
    }
    files.emplace_back(destination, read_local_path(file));
  }
  return files;
}

}  // namespace gfxstack::spec
