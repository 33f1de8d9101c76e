#include "cli/recipe_options.hpp"

#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/embedded_programs.hpp"
#include "cli/host_options.hpp"
#include "cli/lint_options.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::cli {
namespace {

util::Path context_of(const Arguments& arguments) {
  const std::string context = arguments.one("SPEC").value_or(".");
  if (std::error_code ignored; !std::filesystem::is_directory(context, ignored))
    throw util::Error("the build context " + context + " is not a folder");
  return context;
}

}  // namespace

std::vector<Option> recipe_options() {
  return {
      {.name = "--file",
       .short_name = "-f",
       .value_name = "DOCKERFILE",
       .help = "Build this Dockerfile for the GPUs of --gpu, instead of a spec"},
      build_argument_option(),
      target_option(),
      {.name = "--secret",
       .value_name = "id=ID,src=FILE",
       .help = "A secret for the Dockerfile's steps, as the engine takes it",
       .repeats = true},
      {.name = "--ssh",
       .value_name = "ID[=SOCKET]",
       .help = "An SSH agent for the Dockerfile's steps, as the engine takes it",
       .repeats = true},
      {.name = "--build-context",
       .value_name = "NAME=SOURCE",
       .help = "An additional build context for the Dockerfile, as the engine takes it",
       .repeats = true},
      {.name = "--slim",
       .value_name = "MODE",
       .help = "Remove other GPUs' code from the Dockerfile's image",
       .choices = {"data", "all", "run-time"}},
      config_option(),
  };
}

void refuse_options_of_other_kind(const Arguments& arguments) {
  if (arguments.has("--file")) {
    for (const std::string option : {"--variant", "--locked"})
      if (arguments.has(option)) throw util::Error(option + " is for a spec, and cannot go with --file");
    return;
  }
  for (const Option& option : recipe_options())
    if (arguments.has(option.name)) throw util::Error(option.name + " is for a Dockerfile, and needs --file");
}

spec::Spec spec_for_recipe(const Arguments& arguments, const std::vector<std::string>& gpus) {
  if (!arguments.has("--gpu"))
    throw util::Error("--file needs the GPUs to build for", "name them, as in --gpu mi300x,7900xtx");
  spec::Spec spec;
  spec.gpus = gpus.empty() ? named_gpus(arguments) : gpu::Table(arguments.data()).resolve(gpus);
  spec.name = util::lower(util::real_path(context_of(arguments) / ".").filename().string());
  if (!spec::is_plain_name(spec.name)) {
    if (!arguments.has("--tag")) throw util::Error("the context's folder cannot name an image", "name it with --tag");
    spec.name = "image";
  }
  spec.check = load_config(arguments);
  spec.image.slim = arguments.one("--slim").value_or("");
  return spec;
}

build::RecipeRequest recipe_request(const Arguments& arguments, const spec::CheckSettings& settings) {
  build::RecipeRequest recipe;
  recipe.file = *arguments.one("--file");
  recipe.context = context_of(arguments);
  recipe.settings = lint_request(arguments);
  // A bare --build-arg NAME stays bare, so that its value is not on the engine's command line.
  for (const std::string option : {"--build-arg", "--secret", "--ssh", "--build-context"})
    for (const std::string& value : arguments.all(option)) util::append(recipe.options, {option, value});
  recipe.step_library = build_step_library();
  recipe.apply_ignores = [ignores = ignores_for_check(arguments, settings)](std::vector<report::Finding>& findings) {
    apply_lint_ignores(ignores, findings, whole_manual());
  };
  return recipe;
}

}  // namespace gfxstack::cli
