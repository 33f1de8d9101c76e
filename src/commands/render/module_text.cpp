#include "commands/render/module_text.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"

namespace gfxstack::render {
namespace {

constexpr std::string_view kShell = "start-shell";

constexpr std::string_view kSetBinds = R"(
-- Apptainer reads only one of the two variables, so both get what the user had in either.
local binds = ""
local function add(more)
  if more and more ~= "" and not ("," .. binds .. ","):find("," .. more .. ",", 1, true) then
    binds = binds == "" and more or binds .. "," .. more
  end
end
add(os.getenv("APPTAINER_BIND"))
add(os.getenv("SINGULARITY_BIND"))
for _, bind in ipairs(site_binds) do
  -- One missing source would keep every container from starting. isFile would accept a dangling link.
  if lfs.attributes(bind[1]) then add(bind[2]) end
end
pushenv("APPTAINER_BIND", binds)
pushenv("SINGULARITY_BIND", binds)
)";

std::string lua_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') quoted += '\\';
    const auto code = static_cast<unsigned char>(character);
    quoted += code < ' ' || code > '~' ? fmt::format("\\{:03}", code) : std::string(1, character);
  }
  return quoted + '"';
}

std::string site_lines(const catalogue::Site& site) {
  std::string text;
  if (!site.binds.empty()) {
    text += "\nlocal site_binds = {\n";
    for (const catalogue::Bind& bind : site.binds)
      text += fmt::format("  {{{}, {}}},\n", lua_string(bind.source), lua_string(bind.text));
    text.append("}").append(kSetBinds);
  }
  if (site.variables.empty()) return text;
  text += "\nlocal user = os.getenv(\"USER\") or os.getenv(\"LOGNAME\") or capture(\"id -u\"):match(\"%d+\")\n";
  for (const auto& [name, value] : site.variables) {
    text += fmt::format("pushenv({}, {})\n", lua_string(name),
                        util::replace_all(lua_string(value), catalogue::kUserPlaceholder, "\" .. user .. \""));
  }
  return text;
}

// Slurm gives both masks the same list, so that HIP would choose again among the GPUs that are left.
constexpr std::string_view kUndoDoubleMask =
    R"([ -z "${SLURM_JOB_ID-}" ] || [ "${ROCR_VISIBLE_DEVICES-r}" != "${CUDA_VISIBLE_DEVICES-c}" ] || unset CUDA_VISIBLE_DEVICES; )";

// Ray refuses to start with ROCr's mask alone, so HIP's is set to all the GPUs that are left.
constexpr std::string_view kAddHipMask =
    R"sh([ -z "${ROCR_VISIBLE_DEVICES-}" ] || [ -n "${HIP_VISIBLE_DEVICES+h}${CUDA_VISIBLE_DEVICES+c}" ] || )sh"
    R"sh(export HIP_VISIBLE_DEVICES="$(seq -s, 0 "$(printf %s "$ROCR_VISIBLE_DEVICES" | tr -cd , | wc -c)")"; )sh";

// Without the prefix a variable yields to the image's own, and LD_LIBRARY_PATH does not get in at all.
std::string hand_over(const catalogue::Site& site) {
  std::string text = site.variables.empty() ? "" : "export APPTAINER_NO_EVAL=1 SINGULARITY_NO_EVAL=1; ";
  for (const auto& [name, value] : site.variables)
    text += fmt::format(R"([ -z "${{{0}+set}}" ] || export APPTAINERENV_{0}="${0}" SINGULARITYENV_{0}="${0}"; )", name);
  return text;
}

// One line that replaces its shell, so that signals and the exit status are the command's.
std::string launch_line(const Module& module, const std::string& wrapper) {
  return fmt::format(
      R"sh({}{}{}exec "$(command -v apptainer || command -v singularity || echo apptainer)" exec {} {} "$@")sh",
      kUndoDoubleMask, kAddHipMask, hand_over(module.site), util::shell_quote(module.image),
      wrapper == kShell ? "bash" : wrapper);
}

std::string shell_functions(const Module& module) {
  std::string text = "-- Only a shell knows these. For srun, write the module with --output.\n";
  // Exported functions would follow into the container, and hide the real commands from its scripts.
  text += fmt::format("local forget = \"unset -f {}; \"\n", util::join(module.wrappers(), " "));
  for (const std::string& wrapper : module.wrappers()) {
    text += fmt::format("set_shell_function({}, \"(\" .. forget .. {}, \"\")\n", lua_string(wrapper),
                        lua_string(launch_line(module, wrapper) + ")"));
  }
  return text;
}

}  // namespace

std::vector<std::string> Module::wrappers() const {
  std::vector<std::string> names = commands;
  names.emplace_back(kShell);
  return names;
}

std::string lmod_file(const Module& module, Wrappers wrappers) {
  std::string text = fmt::format("-- {}\n", kModuleMark);
  text += fmt::format("whatis({})\n", lua_string("Description: the container " + module.name +
                                                 (module.site.name.empty() ? "" : ", set up for " + module.site.name)));
  text += fmt::format("help({})\n", lua_string("These commands run in the container, whose path is also put in $SIF: " +
                                               util::join(module.wrappers(), ", ")));
  text += fmt::format("\npushenv(\"SIF\", {})\n{}\n", lua_string(module.image), site_lines(module.site));
  if (wrappers == Wrappers::shell_functions) return text + shell_functions(module);
  return text + fmt::format("prepend_path(\"PATH\", myFileName():match(\"^(.*/)\") .. {})\n",
                            lua_string(module.wrapper_folder()));
}

std::string wrapper_program(const Module& module, const std::string& wrapper) {
  return fmt::format("#!/bin/sh\n# {}\n{}\n", kModuleMark, launch_line(module, wrapper));
}

}  // namespace gfxstack::render
