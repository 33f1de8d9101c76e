#include "inputs/spec/module_settings.hpp"

#include "base/util/text.hpp"

namespace gfxstack::spec {

bool is_command_name(std::string_view text) {
  // A wrapper named after the runtime would call itself.
  return util::glob_match("[A-Za-z0-9_]*", text) &&
         !util::matches_any({"*[!A-Za-z0-9_.+-]*", "apptainer", "singularity", "start-shell"}, text);
}

ModuleSettings read_module_settings(const Field& table) {
  table.allow_only({"commands"});
  return {.commands = table["commands"].items_that(is_command_name, std::string(kCommandHelp))};
}

}  // namespace gfxstack::spec
