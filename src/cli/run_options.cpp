#include "cli/run_options.hpp"

#include "base/util/file.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/host_options.hpp"
#include "cli/option_values.hpp"
#include "cli/report_output.hpp"

namespace gfxstack::cli {
namespace {

void refuse_contradictions(const Arguments& arguments) {
  if (arguments.has("--format") && !arguments.has("--print")) throw util::Error("--format needs --print");
  if (!arguments.has("--as")) return;
  for (const std::string option : {"--format", "--engine", "--engine-arg", "--min-free", "--per-task", "--bind-cpus"})
    if (arguments.has(option)) throw util::Error(option + " has no effect with --as");
  if (arguments.one("--as") == "compose" && arguments.has("--pick"))
    throw util::Error("--pick has no effect with --as compose");
}

}  // namespace

std::vector<Option> run_options() {
  std::vector<Option> options{
      {.name = "IMAGE", .help = "An image or a SIF file; put the command to run after --", .required = true},
      {.name = "--engine",
       .value_name = "NAME",
       .help = "The container engine (default: the one that has the image)",
       .choices = engine::Runner::names()},
      {.name = "--gpu",
       .value_name = "LIST",
       .help = "Use only GPUs of these kinds; with --as, the GPUs to request (default: the image's)",
       .repeats = true},
      {.name = "--pick", .value_name = "N", .help = "Use only the N best GPUs"},
      {.name = "--min-free", .value_name = "SIZE", .help = "Use only GPUs with this much free memory, such as 20G"},
      {.name = "--per-task", .help = "Under srun, give each task of a node one GPU"},
      {.name = "--bind-cpus", .help = "Pin the container to the CPUs nearest to its GPUs"},
      {.name = "--bind", .value_name = "SOURCE[:DEST[:ro]]", .help = "A file or folder to mount", .repeats = true},
      {.name = "--publish",
       .short_name = "-p",
       .value_name = "[[ADDRESS:]HOST:]PORT",
       .help = "A port to publish",
       .repeats = true},
      {.name = "--user", .value_name = "UID[:GID]", .help = "The user to run as in the container"},
      {.name = "--workdir", .value_name = "DIR", .help = "The working directory in the container"},
      {.name = "--share",
       .value_name = "WHAT",
       .help = "Share your Hugging Face cache and token with the container",
       .choices = {"huggingface"}},
      {.name = "--private",
       .help = "Do not keep compiled kernels; under Apptainer, also hide your home and environment"},
      ignore_option(),
      config_option(),
      {.name = "--engine-arg",
       .value_name = "WORD",
       .help = "An extra argument for the engine, as in --engine-arg=--name=llm",
       .repeats = true},
      {.name = "--force", .help = "Skip reading the image, and start it even if there are errors"},
      {.name = "--print", .help = "Print the engine's command line, without pulling or starting anything"},
      {.name = "--as",
       .value_name = "FORMAT",
       .help = "Print a Compose service or Kubernetes objects for another machine",
       .choices = {"compose", "kubernetes"}},
      format_option("printed command"),
  };
  for (Option& option : scan_options()) {
    if (option.name == "--env") option.value_name = "NAME[=VALUE]";
    if (option.name == "--site")
      option.help = "The cluster whose bind mounts, variables and CPU binding to use (default: GFXSTACK_SITE)";
    if (option.name != "--platform") options.push_back(std::move(option));
  }
  return options;
}

run::RunRequest run_request_of(const Arguments& arguments) {
  refuse_contradictions(arguments);
  run::RunRequest run_request{.image = *arguments.one("IMAGE"),
                              .command = arguments.all("COMMAND"),
                              .user = arguments.one("--user").value_or(""),
                              .workdir = arguments.one("--workdir").value_or(""),
                              .shares_huggingface = arguments.has("--share"),
                              .is_private = arguments.has("--private"),
                              .binds_cpus = arguments.has("--bind-cpus"),
                              .engine_arguments = arguments.all("--engine-arg")};
  for (const auto& [name, value] : given_variables(arguments, true)) {
    catalogue::require_variable_name(name);
    if (value)
      run_request.variables[name] = *value;
    else
      util::add_once(run_request.forwarded, name);
  }
  for (const std::string& text : arguments.all("--bind")) run_request.binds.push_back(bind_of(text, arguments));
  for (const std::string& text : arguments.all("--publish")) {
    const std::optional<run::Port> port = run::Port::parse(text);
    if (!port)
      throw util::Error("--publish cannot take '" + text + "'",
                        "write 8080, 80:8080, 127.0.0.1:80:8080 or 53:5353/udp");
    run_request.ports.push_back(*port);
  }
  const auto site = arguments.has("--site") ? arguments.one("--site") : util::environment_variable("GFXSTACK_SITE");
  if (site) run_request.site = catalogue::find_site(*site, arguments.data());
  return run_request;
}

run::GpuRequest gpu_request_of(const Arguments& arguments) {
  return {.kinds = named_gpus(arguments),
          .count = pick_count_of(arguments),
          .min_free_bytes = min_free_of(arguments),
          .per_task = arguments.has("--per-task")};
}

check::Request scan_request(const Arguments& arguments, const run::RunRequest& run_request) {
  check::Request request = request_of(arguments, {}, true);
  if (run_request.site) request.site = run_request.site->name;
  if (!run_request.command.empty()) request.command = run_request.command;
  for (const catalogue::Bind& bind : run_request.binds) request.provided.push_back(bind.destination);
  return request;
}

std::map<std::string, std::string> foreign_run_options() {
  std::map<std::string, std::string> advice{{"-e", "write --env"},
                                            {"-u", "write --user"},
                                            {"-w", "write --workdir"},
                                            {"-v", "write --bind"},
                                            {"--volume", "write --bind"}};
  for (const char* option : {"-i", "-t", "-it", "-ti", "--rm", "--device", "--gpus", "--group-add", "--shm-size"})
    advice[option] = "leave it out: `run` sets that itself, as --print shows";
  for (const char* option : {"-d", "--name", "--network", "--entrypoint"})
    advice[option] = "pass it to the engine as one argument, as in --engine-arg=--name=llm";
  return advice;
}

}  // namespace gfxstack::cli
