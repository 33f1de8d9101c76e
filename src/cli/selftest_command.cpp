#include <unistd.h>

#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/report_output.hpp"
#include "cli/selftest_program.hpp"
#include "commands/selftest/host_list.hpp"
#include "commands/selftest/judge.hpp"
#include "commands/selftest/local_run.hpp"

namespace gfxstack::cli {
namespace {

using Options = std::vector<Option>;

// The program checks them.
const Options kPassedOn{
    {.name = "--size",
     .value_name = "BYTES",
     .help = "The size of each memory copy: a multiple of 16, with K, M or G (default: 64M)"},
    {.name = "--rounds", .value_name = "N", .help = "How many times to time each kind of copy (default: 20)"},
    {.name = "--peers",
     .value_name = "WHICH",
     .help = "Which pairs of GPUs to copy between (default: all, or ring above 16 GPUs)",
     .choices = {"all", "ring", "none"}},
    {.name = "--timeout", .value_name = "SECONDS", .help = "The time limit for each step (default: 120)"},
};

const Options kForRunning{
    {.name = "--node", .value_name = "NAME", .help = "This node's name (default: Slurm's, or the host name)"},
    {.name = "--program",
     .value_name = "FILE",
     .help = "A prebuilt self-test program (default: gfxstack-selftest if installed, or else compile one)"},
    {.name = "--no-cache", .help = "Do not read or write the cache"},
};

const Options kForCompiling{
    {.name = "--compiler", .value_name = "PROGRAM", .help = "The hipcc or nvcc to compile with"},
    {.name = "--gpu", .value_name = "LIST", .help = "The GPUs to compile for (default: this host's)", .repeats = true},
    {.name = "--save-program",
     .value_name = "FILE",
     .help = "Compile the self-test to this file without running it, for nodes that have no compiler"},
};

const Options kForReport{
    {.name = "--nodes",
     .value_name = "LIST",
     .help = "With `report`: the nodes to expect (default: SLURM_JOB_NODELIST)"},
    {.name = "--baseline", .value_name = "FILE", .help = "With `report`: the saved speeds to compare with"},
    {.name = "--write-baseline",
     .value_name = "FILE",
     .help = "With `report`: save the median speeds of the nodes that pass"},
    {.name = "--tolerance",
     .value_name = "PERCENT",
     .help = "With `report`: how much slower a copy may be (default: 10)"},
};

void refuse(const Arguments& arguments, std::initializer_list<const Options*> groups, const std::string& reason) {
  for (const Options* group : groups)
    for (const Option& option : *group)
      if (arguments.has(option.name)) throw util::Error(option.name + " " + reason);
}

int status_of(const selftest::ClusterReport& report, const Arguments& arguments) {
  return report::fails(report.plain_findings(), failing_severity(arguments)) ? kExitFindings : kExitPassed;
}

int print_run(const selftest::LocalRun& run, const Arguments& arguments) {
  selftest::Collector collected;
  collected.read(run.line);
  const selftest::ClusterReport report = selftest::judge(collected, {.nodes = {collected.results().at(0).node}});

  const std::optional<std::string> file = report_file(arguments, {});
  const bool is_read_by_person = !file && isatty(STDOUT_FILENO) == 1;
  const bool as_text = arguments.has("--format") ? arguments.one("--format") == "text" : is_read_by_person;
  // The text says the same as the program's standard error.
  if (!as_text || arguments.has("--verbose")) print_progress(run.errors);
  write_result(as_text ? selftest::to_text(report, text_style(arguments, file)) : run.line + "\n", file);
  return status_of(report, arguments);
}

int test_this_node(const Arguments& arguments) {
  std::vector<std::string> options;
  for (const Option& option : kPassedOn)
    if (const auto value = arguments.one(option.name)) util::append(options, {option.name, *value});
  const SelftestProgram program(arguments);
  const std::string node = arguments.one("--node").value_or(selftest::this_node());
  if (node.empty()) throw util::Error("--node needs a name");
  int status = kExitNotDone;
  selftest::run_program(program.path(), node, options,
                        [&](const selftest::LocalRun& run) { status = print_run(run, arguments); });
  return status;
}

selftest::Expectations expectations_of(const Arguments& arguments) {
  selftest::Expectations expected;
  const char* origin = arguments.has("--nodes") ? "--nodes" : "SLURM_JOB_NODELIST";
  try {
    if (const auto list = arguments.has(origin) ? arguments.one(origin) : util::environment_variable(origin))
      expected.nodes = selftest::expand_host_list(*list);
  } catch (const util::Error& error) {
    throw error.within(origin);
  }
  if (const auto file = arguments.one("--baseline")) expected.baseline = selftest::load_baseline(*file);
  if (const auto text = arguments.one("--tolerance")) {
    const auto percent = util::parse_unsigned(text->ends_with('%') ? text->substr(0, text->size() - 1) : *text);
    if (!percent || *percent > 99)
      throw util::Error("--tolerance needs a whole number from 0 to 99, not '" + *text + "'");
    expected.tolerance = static_cast<double>(*percent) / 100;
  }
  return expected;
}

void write_baseline(const std::string& file, selftest::Baseline medians, std::optional<selftest::Baseline> earlier) {
  if (medians.empty()) return print_progress("no node passed, so " + file + " was not written");
  // The setups that this run lacks keep their figures.
  if (earlier) medians.merge(*earlier);
  util::write_file_atomically(file, selftest::to_file_text(medians));
}

int report_on_nodes(const Arguments& arguments) {
  if (!arguments.has("FILE")) throw util::Error("name the files that hold the nodes' lines, or - for standard input");
  const std::optional<std::string> file = report_file(arguments, arguments.all("FILE"));
  if (const auto baseline = arguments.one("--write-baseline")) {
    require_no_input(*baseline, arguments.all("FILE"));
    if (file && util::real_path(*file) == util::real_path(*baseline))
      throw util::Error("--output and --write-baseline name the same file");
  }
  const selftest::Expectations expected = expectations_of(arguments);
  selftest::Collector collected;
  for (const std::string& name : arguments.all("FILE"))
    collected.read(name == "-" ? util::File::standard_input() : util::File::open(name));
  if (collected.results().empty() && collected.damaged().empty() && expected.nodes.empty())
    throw util::Error("there is no line of the self-test in " + util::some_of(collected.empty_files(), 5),
                      "`gfxstack selftest --format json` prints one");

  const selftest::ClusterReport report = selftest::judge(collected, expected);
  if (const auto baseline = arguments.one("--write-baseline"))
    write_baseline(*baseline, report.medians, expected.baseline);
  write_result(arguments.one("--format") == "json" ? util::to_json(selftest::to_value(report)) + "\n"
                                                   : selftest::to_text(report, text_style(arguments, file)),
               file);
  return status_of(report, arguments);
}

int run_selftest_command(const Arguments& arguments) {
  if (arguments.has("ACTION")) {
    refuse(arguments, {&kPassedOn, &kForRunning, &kForCompiling}, "is not for `selftest report`");
    return report_on_nodes(arguments);
  }
  refuse(arguments, {&kForReport}, "is only for `selftest report`");
  if (!arguments.has("--save-program")) return test_this_node(arguments);
  refuse(arguments, {&kPassedOn, &kForRunning}, "has no effect with --save-program, which runs nothing");
  save_selftest_program(arguments);
  return kExitPassed;
}

}  // namespace

Command selftest_command() {
  Options options{
      {.name = "ACTION",
       .help = "`report` compares the results of several nodes (default: test this node)",
       .choices = {"report"}},
      {.name = "FILE", .help = "With `report`: files with the nodes' output, or - for standard input", .repeats = true},
  };
  for (const Options* group : {&kPassedOn, &kForRunning, &kForCompiling, &kForReport}) util::append(options, *group);
  options.push_back(report_file_option());
  for (Option& option : finding_options({"text", "json"})) {
    if (option.name == "--format")
      option.help = "The output format (default: text, or json when a test's output is piped)";
    // Its paths and packages mean nothing for nodes.
    if (option.name != "--ignore") options.push_back(std::move(option));
  }
  return {.name = "selftest",
          .summary = "Test real GPUs with a kernel and timed memory copies, and compare a cluster's nodes",
          .options = std::move(options),
          .examples =
              "  gfxstack selftest\n"
              "  srun --label --ntasks-per-node=1 gfxstack selftest > nodes.log\n"
              "  gfxstack selftest report nodes.log --nodes 'nid[001-100]' --baseline usual.json",
          .run = run_selftest_command};
}

}  // namespace gfxstack::cli
