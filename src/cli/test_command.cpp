#include <algorithm>
#include <numeric>
#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/mask.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/command.hpp"

#include "cli/host_options.hpp"
#include "cli/option_values.hpp"
#include "cli/progress.hpp"
#include "cli/progress_line.hpp"
#include "cli/report_output.hpp"
#include "cli/stand_in_options.hpp"
#include "commands/test/card_facts.hpp"
#include "commands/test/source.hpp"
#include "commands/test/test.hpp"
#include "domain/report/markdown.hpp"
#include "domain/report/sarif.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::cli {
namespace {

std::vector<int> accepted_statuses(const Arguments& arguments) {
  constexpr std::uint64_t kStatuses = 256;
  std::vector<int> statuses{0};
  const std::string given = util::join(arguments.all("--accept-status"), ",");
  for (const std::string_view word : util::split(given, ", ")) {
    const std::uint64_t status = util::parse_unsigned(word).value_or(kStatuses);
    if (word != "any" && status >= kStatuses)
      throw util::Error("--accept-status takes numbers up to 255, or `any`, not '" + std::string(word) + "'");
    if (word == "any") statuses.resize(kStatuses);
    if (word == "any") std::iota(statuses.begin(), statuses.end(), 0);
    if (word != "any") statuses.push_back(static_cast<int>(status));
  }
  return statuses;
}

test::Request test_request_of(const Arguments& arguments, const spec::CheckSettings& settings) {
  constexpr std::uint64_t kLongestLimit = 7 * 24 * 3600;
  test::Request request = stand_in_request(arguments, settings);
  request.count = static_cast<unsigned>(number_of(arguments, "--count", 1, test::kMostGpus).value_or(1));
  request.memory = size_of(arguments, "--memory", std::uint64_t{256} << 20U);
  request.command = arguments.all("COMMAND");
  request.variables = request_of(arguments, {}, true).environment;
  if (const auto seconds = number_of(arguments, "--timeout", 1, kLongestLimit))
    request.time_limit = std::chrono::seconds(*seconds);
  request.accepted_statuses = accepted_statuses(arguments);
  request.port = static_cast<unsigned>(number_of(arguments, "--port", 1, 65'535).value_or(0));
  request.ready_path = arguments.one("--ready-path").value_or("");

  request.on_output = [](std::string_view line) {
    print_progress(util::replace_all(util::replace_all(line, "\t", "  "), "\r", "\n"));
  };
  if (arguments.has("--ready-path") && (request.port == 0 || !util::glob_match("/*", request.ready_path) ||
                                        util::glob_match("*[!!-~]*", request.ready_path)))
    throw util::Error("--ready-path needs --port, and a path such as /health");
  for (const char* option : {"--port", "--accept-status"})
    if (arguments.has(option) && request.command.empty() && !arguments.has("--start"))
      throw util::Error(std::string(option) + " needs a command",
                        "give one after `--`, or pass --start for the image's own");
  return request;
}

test::Outcome test_this_machine(const test::Request& request, const Arguments& arguments) {
  if (request.command.empty())
    throw util::Error("name an image, or give a command after `--`", "see `gfxstack test --help`");
  for (const char* option : {"--engine", "--bind", "--start", "--host-network"})
    if (arguments.has(option)) throw util::Error(std::string(option) + " needs an image");
  if (!arguments.has("--gpu")) throw util::Error("it is not known which GPUs to test", "name them with --gpu");
  return test::test_here(request, named_gpus(arguments));
}

std::vector<std::string> start_command(const image::Config& config, const std::vector<std::string>& given) {
  std::vector<std::string> command = config.entrypoint;
  util::append(command, given.empty() ? config.command : given);
  if (command.empty()) throw util::Error("the image has no entry point or command", "give one after `--`");
  return command;
}

test::Outcome test_an_image(test::Request request, const spec::CheckSettings& settings, const Arguments& arguments,
                            report::CheckReport& report) {
  std::vector<catalogue::Bind> binds;
  for (const std::string& text : arguments.all("--bind")) binds.push_back(bind_of(text, arguments));
  check::Request what = request_of(arguments, settings, true);
  test::Source source(*arguments.one("IMAGE"), arguments.one("--engine"), print_progress);
  what.artifacts = {source.location()};
  if (!request.command.empty()) what.command = request.command;
  for (const catalogue::Bind& bind : binds) what.provided.push_back(bind.destination);
  std::optional<ProgressLine> line(std::in_place);
  what.progress = &line->progress();
  test::Outcome outcome;
  check::examine(what, [&](const check::Subject& image) {
    line.reset();
    if (!image.gpus_were_asked) throw util::Error("it is not known which GPUs to test", "name them with --gpu");
    report = check::judge(image);
    check::review(accepted_by(arguments, settings), report);
    const image::Config& config = image.inventory.artifact().config;
    if (arguments.has("--start")) request.command = start_command(config, request.command);
    request.place = source.place();
    request.place.workdir = config.workdir;
    request.place.binds = binds;
    request.place.has_network = arguments.has("--host-network");
    outcome = test::test_image(request, image, report);
  });
  return outcome;
}

std::string test_report(const test::Outcome& outcome, const report::CheckReport& image, const Arguments& arguments,
                        const report::TextStyle& style) {
  if (arguments.one("--format") == "sarif")
    return util::to_json(report::to_sarif(outcome.findings, whole_manual(),
                                          {.subject = image.name, .notice = std::string(report::kNotExecutedNotice)})) +
           "\n";
  if (arguments.one("--format") == "markdown")
    return "### " + report::code_span(image.name) + " on stand-in GPUs\n\n" +
           report::code_block(report::to_text(outcome.results, {}) + "\n" +
                              report::to_text(outcome.findings, {.verbose = style.verbose}));
  if (arguments.one("--format") != "json")
    return style.paint(util::printable(image.name), report::kBold) + "\n\n" + report::to_text(outcome.results, style) +
           "\n" + report::to_text(outcome.findings, style);
  const util::Value::Object artifact{
      {"name", image.name}, {"source", image.source}, {"digest", util::or_null(image.digest)}};
  return util::to_json(util::Value::Object{{"schema", 1},
                                           {"artifact", artifact},
                                           {"notice", report::kNotExecutedNotice},
                                           {"gpus", report::to_value(outcome.results)},
                                           {"findings", report::to_value(outcome.findings)}}) +
         "\n";
}

int run_test_command(const Arguments& arguments) {
  const std::optional<std::string> file = report_file(arguments, arguments.all("IMAGE"));
  const spec::CheckSettings settings = load_config(arguments);
  const test::Request request = test_request_of(arguments, settings);
  report::CheckReport image;
  image.name = util::mask_addresses(util::join(request.command, " "));
  image.source = "command";
  const test::Outcome outcome = arguments.has("IMAGE") ? test_an_image(request, settings, arguments, image)
                                                       : test_this_machine(request, arguments);
  write_result(test_report(outcome, image, arguments, text_style(arguments, file)), file);
  tell_of_file(outcome.findings, file);
  const auto has_failed = [](const report::TestResult& result) {
    return result.outcome == report::TestOutcome::failed;
  };
  if (outcome.is_incomplete() && std::ranges::none_of(outcome.results, has_failed)) return kExitNotDone;
  return report::fails(outcome.findings, failing_severity(arguments)) ? kExitFindings : kExitPassed;
}

}  // namespace

Command test_command() {
  std::vector<Option> options{
      {.name = "IMAGE",
       .help = "An image, archive, SIF or root folder (default: none; the command runs on this machine)"},
      {.name = "--gpu",
       .value_name = "LIST",
       .help = "The GPUs to simulate, one after the other (default: those in the image's label)",
       .repeats = true},
      {.name = "--count", .value_name = "N", .help = "How many cards of each kind to simulate (default: 1)"},
      {.name = "--memory", .value_name = "SIZE", .help = "The memory of each GPU (default: the card's)"},
      {.name = "--start",
       .help = "Run the image's entry point, with the command after -- or else the image's default command"},
      {.name = "--accept-status",
       .value_name = "LIST",
       .help = "Exit statuses to accept besides 0, or `any`",
       .repeats = true},
      {.name = "--port",
       .value_name = "PORT",
       .help = "Test a server: the test passes once it listens on this port and is idle"},
      {.name = "--ready-path",
       .value_name = "PATH",
       .help = "With --port: wait until an HTTP GET of this path succeeds"},
      {.name = "--timeout", .value_name = "SECONDS", .help = "The time limit for each GPU (default: 1800)"},
      {.name = "--env",
       .value_name = "NAME[=VALUE]",
       .help = "Set an environment variable; NAME alone passes on its current value",
       .repeats = true},
      {.name = "--bind", .value_name = "SOURCE[:DEST[:ro]]", .help = "A file or folder to mount", .repeats = true},
      {.name = "--host-network", .help = "Give the container this machine's network"},
      {.name = "--engine",
       .value_name = "NAME",
       .help = "The container engine (default: the one that has the image)",
       .choices = {"podman", "docker", "buildah", "apptainer", "singularity"}},
      {.name = "--no-cache", .help = "Do not read or write the cache"},
      report_file_option(),
      config_option(),
  };
  util::append(options, finding_options({"text", "json", "sarif", "markdown"}));
  return {
      .name = "test",
      .summary = "Run an image against a stand-in (simulated) GPU, on a machine with no GPU",
      .options = std::move(options),
      .examples =
          "  gfxstack test llm:latest --gpu mi300x,7900xtx\n"
          "  gfxstack test llm:latest --gpu 7900xtx --bind models --port 8080 -- llama-server -m $PWD/models/a.gguf\n"
          "  gfxstack test --gpu gfx942 -- python train.py",
      .run = run_test_command,
      .takes_command = true};
}

}  // namespace gfxstack::cli
