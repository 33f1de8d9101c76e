#include "cli/render_module.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/spec_options.hpp"
#include "commands/render/module_folder.hpp"
#include "commands/render/shell.hpp"
#include "inputs/engine/location.hpp"
#include "inputs/image/reference.hpp"

namespace gfxstack::cli {
namespace {

namespace fs = std::filesystem;

// Also names the module after it.
void set_image(std::string text, render::Module& module) {
  const auto [transport, name] = engine::Location::parse(text);
  if (transport == engine::Transport::registry) {
    const image::Reference reference = image::Reference::parse(name);
    module.image = text;
    module.name = util::base_name(reference.repository);
    if (!reference.tag.empty()) module.version = reference.tag;
    return;
  }
  if (transport == engine::Transport::sif) text = name;
  if (text.empty() || (!fs::exists(text) && !text.ends_with(".sif")) || util::contains(text, "://") ||
      text.ends_with(".tar") || fs::exists(text + "/oci-layout")) {
    throw util::Error("--image: '" + text + "' is not a SIF",
                      "write FILE.sif or docker://REF; the --output of `gfxstack slim` or `build` makes both");
  }
  module.image = fs::absolute(text).lexically_normal();
  module.name = util::Path(text).stem();
  // Lmod changes white space in what it hands to the shell.
  if (util::printable(module.image) != module.image)
    throw util::Error("the path " + module.image + " has a character that a module cannot hold");
}

void set_name(const std::string& text, render::Module& module) {
  const std::size_t slash = text.find('/');
  module.name = text.substr(0, slash);
  if (slash != std::string::npos) module.version = text.substr(slash + 1);
}

void require_loadable_name(const render::Module& module) {
  const auto is_sound = [](const std::string& part) {
    return util::glob_match("[A-Za-z0-9]*", part) && !util::glob_match("*[!A-Za-z0-9_.+-]*", part);
  };
  // To Lmod, "default" is a link to another version.
  if (!is_sound(module.name) || !is_sound(module.version) || module.version == "default") {
    throw util::Error("'" + module.name + "/" + module.version + "' cannot name a module",
                      "pass --module-name NAME/VERSION, in letters, digits and . _ + -");
  }
}

render::Module module_of(const Arguments& arguments) {
  render::Module module{.version = "latest"};
  std::string site;
  const std::optional<std::string> image = arguments.one("--image");
  if (const std::string spec = arguments.one("SPEC").value_or(""); spec.ends_with(".sif"))
    throw util::Error(spec + " is an image, not a spec", "write --image " + util::shell_quote(spec));
  if (image) set_image(*image, module);
  if (!image || arguments.has("SPEC") || arguments.has("--variant")) {
    const spec::Spec spec = load_spec(arguments);
    const std::string name(util::base_name(spec.name));
    if (!image) set_image(spec.folder / (name + (spec.variant.empty() ? "" : "-" + spec.variant) + ".sif"), module);
    module.name = name;
    if (!spec.variant.empty()) module.version = spec.variant;
    for (const std::string& command : spec.module.commands) util::add_once(module.commands, command);
    site = spec.check.site;
  }
  if (const auto name = arguments.one("--module-name")) set_name(*name, module);
  site = arguments.one("--site").value_or(site);
  if (!site.empty()) module.site = catalogue::find_site(site, arguments.data());
  for (const std::string& command : arguments.all("--command")) {
    if (!spec::is_command_name(command))
      throw util::Error("--command cannot be '" + command + "'", std::string(spec::kCommandHelp));
    util::add_once(module.commands, command);
  }
  return module;
}

}  // namespace

std::vector<Option> module_options() {
  return {{.name = "--module",
           .value_name = "KIND",
           .help = "Render an environment module, whose commands run in the image",
           .choices = {"lmod"}},
          {.name = "--image",
           .value_name = "IMAGE",
           .help = "The module's image: FILE.sif or docker://REF (default: the spec's name with .sif)"},
          {.name = "--site",
           .value_name = "NAME",
           .help = "The cluster whose bind mounts and environment variables the module sets"},
          {.name = "--command",
           .value_name = "NAME",
           .help = "A program in the image that the module provides as a command",
           .repeats = true},
          {.name = "--module-name",
           .value_name = "NAME[/VERSION]",
           .help = "The module's name (default: the name of the spec or image)"}};
}

void render_module(const Arguments& arguments) {
  for (const std::string option : {"--gpu", "--locked"})
    if (arguments.has(option)) throw util::Error(option + " has no effect with --module");
  const render::Module module = module_of(arguments);
  const std::optional<std::string> output = arguments.one("--output");
  if (output) require_loadable_name(module);
  if (engine::Location::parse(module.image).transport != engine::Transport::registry && !fs::exists(module.image))
    print_progress("note: there is no " + module.image +
                   " yet; create it with the --output of `gfxstack slim` or `build`, or name another with --image");
  if (module.commands.empty())
    print_progress(
        "note: the module's only command is start-shell; add others with --command, such as --command python");
  if (!output) return print_result(render::lmod_file(module, render::Wrappers::shell_functions));

  print_progress("wrote " + render::write_module(module, *output).string() + ". To use it:");
  print_result(render::shell_command({"module", "use", fs::absolute(*output).lexically_normal()}) + "\n" +
               render::shell_command({"module", "load", module.name + "/" + module.version}) + "\n");
}

}  // namespace gfxstack::cli
