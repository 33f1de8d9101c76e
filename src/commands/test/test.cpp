#include "commands/test/test.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/test/kit.hpp"
#include "commands/test/rule.hpp"
#include "inputs/engine/build_output.hpp"

namespace gfxstack::test {
namespace {

using report::TestOutcome;

// Starting an engine and asking the run times come on top of the time limit.
constexpr std::chrono::seconds kGrace{60};
constexpr std::size_t kMostJobs = 60'000;
constexpr std::size_t kMostRecordBytes = 64'000'000;
constexpr std::size_t kLongestEngineOutput = 2000;

// One run for one GPU.
struct Trial {
  gpu::Gpu gpu;
  std::optional<Card> card;
  std::vector<RuntimeProbe> probes;
  std::vector<Job> jobs;
  std::string obstacle;
};

// The programs must be able to run from there, which a temporary folder often forbids.
util::Path scratch_parent() {
  util::Path folder = std::filesystem::absolute(util::cache_folder("gfxstack"));
  util::make_folders(folder);
  return folder;
}

Trial trial_for(const gpu::Gpu& gpu, const Request& request) {
  Trial trial;
  trial.gpu = gpu;
  trial.card = card_for(gpu, request.count, request.memory, request.data);
  if (!trial.card) trial.obstacle = "data/cards.toml has no card with that target";
  if (trial.card && trial.card->facts.count > kMostGpus)
    throw util::Error(fmt::format("that would be {} GPUs, and the limit is {}", trial.card->facts.count, kMostGpus),
                      "lower --count");
  if (!request.command.empty()) trial.jobs.emplace_back().argv = request.command;
  return trial;
}

std::string obstacle_in(const check::Subject& image) {
  const util::Version glibc = image.system.loader.glibc_version();
  if (!image.system.loader.has_libc() || (!glibc.empty() && glibc < util::Version("2.28")))
    return "the stand-in driver needs glibc 2.28 or later in the image";
  for (const std::string name : {"libdl.so.2", "libpthread.so.0"})
    if (image.system.loader.find(name) == nullptr) return "the stand-in driver needs glibc's " + name + " in the image";
  return "";
}

Observation observe(const Trial& trial, const Request& request, const Settings& settings, const util::Path& folder) {
  Observation seen(trial.jobs.size());
  if (!trial.obstacle.empty()) return seen;
  request.progress(fmt::format("testing on a stand-in for the {} ({})", trial.card->name, trial.gpu.target.id()));
  const util::Path scratch = folder / "work";
  util::make_folders(scratch);
  write_kit(request, settings, *trial.card, trial.probes, trial.jobs, folder / "kit", scratch);
  std::size_t bytes = 0;
  const auto take = [&](std::string_view line) {
    constexpr std::size_t kCostOfARecord = 24;
    bytes += line.size() + kCostOfARecord;
    if (bytes > kMostRecordBytes)
      throw util::Error("it reported more than the limit of " + util::human_bytes(kMostRecordBytes));
    const Record record = decode(line);
    if (record.empty()) {
      seen.engine_output.append(engine::without_colours(line)).append("\n");
      seen.engine_output.erase(0,
                               seen.engine_output.size() - std::min(seen.engine_output.size(), kLongestEngineOutput));
    } else if (record[0] != "output") {
      seen.take(record);
    } else if (request.on_output) {
      request.on_output(record.back());
    }
  };
  try {
    seen.is_overdue = !run_supervisor(request.place, folder / "kit", scratch, request.time_limit + kGrace, take);
  } catch (const util::Error& error) {
    seen.has_finished = false;
    seen.engine_output = error.what();
  }
  return seen;
}

// Visits the path of each file that the run has named as the holder of a kernel.
template <class Visit>
void for_each_named_file(Observation& seen, Visit visit) {
  for (JobResult& job : seen.jobs) {
    for (report::HipError& error : job.hip_errors)
      if (!error.file.empty()) visit(error.file);
    for (Crash& crash : job.crashes)
      if (!crash.file.empty()) visit(crash.file);
  }
}

// Returns where this machine has a file that the run has named, or nothing for one of the image.
std::optional<util::Path> on_this_machine(const std::string& path, const Place& place) {
  if (place.engine.empty()) return path;
  const std::string normal = util::Path(path).lexically_normal();
  for (const catalogue::Bind& bind : place.binds)
    if ((normal + "/").starts_with(bind.destination + "/")) return bind.source + normal.substr(bind.destination.size());
  return std::nullopt;
}

// Returns what `check` finds in the first file of this machine that the run has named.
std::vector<Finding> check_named_file(Observation& seen, const gpu::Gpu& gpu, const Request& request) try {
  check::Request asked;
  std::string named;
  for_each_named_file(seen, [&](const std::string& path) {
    const std::optional<util::Path> file = on_this_machine(path, request.place);
    if (std::error_code ignored; !named.empty() || !file || !std::filesystem::is_regular_file(*file, ignored)) return;
    asked.artifacts = {*file};
    named = path;
  });
  if (named.empty()) return {};
  asked.gpus = {gpu};
  asked.data = request.data;
  std::vector<Finding> findings = check::run(asked).findings;
  std::erase_if(findings, [](const Finding& finding) { return !check::properties_of(finding).judges_components; });
  for (Finding& finding : findings) finding.paths = {named};
  return findings;
} catch (const util::Error&) {
  return {};  // the failure is reported all the same, without its cause
}

const RuleProperties& properties_of(const Finding& finding) {
  static const RuleProperties kOfCheck;
  const Rule* rule = rules().find(finding.rule);
  return rule == nullptr ? kOfCheck : rule->properties;
}

// One cause is one finding: what follows from a failure is left out, as is what it kept from being tested.
void drop_consequences(std::vector<Finding>& findings) {
  std::optional<Depth> first;
  for (const Finding& finding : findings)
    if (finding.severity == Severity::error && finding.counts())
      first = std::min(first.value_or(Depth::outcome), properties_of(finding).depth);
  std::erase_if(findings, [&](const Finding& finding) {
    const RuleProperties& rule = properties_of(finding);
    return first &&
           (rule.leaves_untested || (rule.depth > *first && (rule.is_about_programs || first == Depth::no_gpu)));
  });
}

std::vector<Finding> findings_for(const Subject& subject) {
  // A failure that follows a request which the driver had to refuse is not known to be the image's.
  const bool is_testable = why_untestable(subject).empty();
  std::vector<Finding> findings =
      rules().run(subject, [&](const RuleProperties& rule) { return is_testable || rule.leaves_untested; });
  if (!subject.seen.unsupported.empty())
    std::erase_if(findings, [](const Finding& finding) {
      return properties_of(finding).is_about_programs && finding.subjects.empty();
    });
  // No loading can show that a file is absent.
  for (const Finding& finding : subject.known) {
    if (!is_testable || !subject.request.command.empty() || !check::properties_of(finding).escapes_loading ||
        !util::has(finding.gpus, subject.gpu.target.id()))
      continue;
    findings.push_back(finding);
    findings.back().gpus = {subject.gpu.target.id()};
  }
  report::apply_ignores(subject.request.ignores, manual(), report::today(), findings);
  drop_consequences(findings);
  return findings;
}

report::TestResult result_of(const Subject& subject, const std::vector<Finding>& findings) {
  const Observation& seen = subject.seen;
  report::TestResult result;
  result.gpu = subject.gpu;
  result.card = subject.card == nullptr ? "" : subject.card->name;
  result.command = subject.request.command;
  const bool is_untested =
      std::ranges::any_of(findings, [](const Finding& each) { return properties_of(each).leaves_untested; });
  result.outcome = report::fails(findings) ? TestOutcome::failed
                   : is_untested           ? TestOutcome::not_tested
                                           : TestOutcome::passed;
  result.launches = seen.launches;
  result.peak_gpu_bytes = seen.peak_bytes;
  result.skipped_copy_bytes = seen.skipped_bytes;
  for (const auto& [name, launches] : seen.launches_by_kernel) result.kernels.push_back({name, launches});
  std::ranges::stable_sort(result.kernels, std::greater(), &report::KernelLaunches::launches);
  for (std::size_t index = 0; index < subject.jobs.size(); ++index) {
    const JobResult& job = seen.jobs[index];
    const bool is_of_files = subject.jobs[index].kind == Job::Kind::files;
    (is_of_files ? result.files_loaded : result.kernels_loaded) += job.loaded;
    if (severity_of_failures(subject.jobs[index], job) != Severity::note)
      for (const ItemFailure& failure : failures_of(job))
        (is_of_files ? result.files_failed : result.kernels_failed) += std::max<std::uint64_t>(failure.failed, 1);
    for (const report::HipError& error : job.hip_errors)
      if (subject.is_program(index) &&
          !util::matches_any(subject.settings.expected_errors, error.call + " " + error.error))
        result.hip_errors.push_back(error);
    if (subject.jobs[index].kind != Job::Kind::command || job.endings.empty()) continue;
    const Ending& ending = job.endings[0];
    if (ending.how == Ending::How::exited) result.command_status = ending.value;
    if (ending.how == Ending::How::signalled) result.command_status = 128 + ending.value;
    const auto names_file = [](const auto& each) { return !each.file.empty(); };
    result.kernels_loaded = result.kernels.size();
    result.kernels_failed = static_cast<std::uint64_t>(std::ranges::count_if(result.hip_errors, names_file) +
                                                       std::ranges::count_if(job.crashes, names_file));
  }
  return result;
}

void judge(const Trial& trial, const Observation& seen, const std::vector<Finding>& known, const Request& request,
           const Settings& settings, Outcome& outcome) {
  const catalogue::Symptoms symptoms(request.data);
  const Subject subject{request,    settings, symptoms, trial.gpu,     trial.card ? &*trial.card : nullptr,
                        trial.jobs, seen,     known,    trial.obstacle};
  const std::vector<Finding> findings = findings_for(subject);
  outcome.results.push_back(result_of(subject, findings));
  util::append(outcome.findings, findings);
  report::sort_worst_first(outcome.findings);
}

}  // namespace

bool Outcome::is_incomplete() const {
  return std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.counts() && properties_of(finding).leaves_untested; });
}

Outcome test_image(const Request& request, const check::Subject& image, const report::CheckReport& report) {
  const Settings settings(request.data);
  Outcome outcome;
  for (std::size_t index = 0; index < image.gpus.size(); ++index) {
    const util::ScratchFolder scratch(scratch_parent());
    const std::string folder = request.place.path_of(scratch.path() / "kit");
    Trial trial = trial_for(image.gpus[index].gpu, request);
    trial.probes = runtime_probes(image, folder);
    if (request.command.empty()) trial.jobs = load_jobs(image, index, settings, folder);
    if (trial.obstacle.empty()) trial.obstacle = obstacle_in(image);
    if (trial.jobs.size() > kMostJobs)
      trial.obstacle = fmt::format("it has more than the limit of {} files to load", kMostJobs);
    Observation seen = observe(trial, request, settings, scratch.path());
    // The loader names a file by the link through which it was found.
    const auto resolve = [&](std::string& path) {
      const inventory::Node* file = on_this_machine(path, request.place) ? nullptr : image.inventory.tree().find(path);
      if (file != nullptr) path = image.inventory.shown_path(*file);
    };
    for_each_named_file(seen, resolve);
    for (RuntimeAnswer& runtime : seen.runtimes) resolve(runtime.library);
    std::vector<Finding> known = check_named_file(seen, trial.gpu, request);
    util::append(known, report.findings);
    judge(trial, seen, known, request, settings, outcome);
  }
  return outcome;
}

Outcome test_here(const Request& request, const std::vector<gpu::Gpu>& gpus) {
  const Settings settings(request.data);
  Outcome outcome;
  for (const gpu::Gpu& gpu : gpus) {
    const util::ScratchFolder scratch(scratch_parent());
    const Trial trial = trial_for(gpu, request);
    Observation seen = observe(trial, request, settings, scratch.path());
    judge(trial, seen, check_named_file(seen, gpu, request), request, settings, outcome);
  }
  return outcome;
}

report::Manual manual() { return rules().manual(); }

}  // namespace gfxstack::test
