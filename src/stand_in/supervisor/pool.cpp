#include "stand_in/supervisor/pool.hpp"

#include <algorithm>
#include <list>
#include <memory>
#include "base/util/text.hpp"
#include "stand_in/supervisor/processes.hpp"
#include "stand_in/sweep/sweep.hpp"

namespace gfxstack::stand_in {
namespace {

constexpr int kMostCrashes = 8;                    // of one job
constexpr std::size_t kItemsWorthAWorker = 6;      // since each worker must load the libraries again
constexpr std::chrono::seconds kLongestStep{300};  // to load the libraries, or one item
constexpr std::size_t kProbeJob = 65'535;

// Returns no fields for a line that is not a step of the sweep.
test::Record step_in(std::string_view line) {
  return line.starts_with(kStepMark) ? test::decode(std::string(test::kRecordStart).append(line.substr(1)))
                                     : test::Record();
}

class Pool {
 public:
  Pool(const Plan& plan, const Ledger& ledger) : plan_(plan), ledger_(ledger), progress_(plan.jobs.size()) {}

  void run() {
    while (start_workers()) {
      std::vector<Worker*> workers;
      for (const Running& each : running_) workers.push_back(each.worker.get());
      Worker::attend(workers);
      running_.remove_if([&](Running& each) { return has_ended(each); });
    }
  }

 private:
  struct Progress {
    std::size_t items = 0;
    std::size_t workers = 0;
    int crashes = 0;
  };

  struct Running {
    std::size_t job = 0;
    std::unique_ptr<Worker> worker;
    std::string item;  // that it is working on
    bool has_begun = false;
    Clock::time_point last_step = Clock::now();
  };

  std::size_t items_left(std::size_t job) const {
    const Progress& progress = progress_[job];
    return progress.crashes >= kMostCrashes
               ? 0
               : progress.items - std::min<std::size_t>(progress.items, ledger_.next_item.at(job).load());
  }

  // A job that has lost its worker comes first, then a new job, and then help for the one that has the most left.
  std::optional<std::size_t> next_job() {
    std::optional<std::size_t> fullest;
    for (std::size_t job = 0; job < started_; ++job) {
      if (items_left(job) > 0 && progress_[job].workers == 0) return job;
      if (items_left(job) >= kItemsWorthAWorker * (progress_[job].workers + 1) &&
          (!fullest || items_left(job) > items_left(*fullest)))
        fullest = job;
    }
    return started_ < plan_.jobs.size() ? started_++ : fullest;
  }

  // Returns whether any worker is running.
  bool start_workers() {
    while (running_.size() < plan_.workers && Clock::now() < plan_.deadline) {
      const std::optional<std::size_t> job = next_job();
      if (!job) break;
      Running& running = running_.emplace_back();
      running.job = *job;
      ++progress_[*job].workers;
      running.worker =
          std::make_unique<Worker>(plan_.jobs[*job].argv, plan_.variables_for(plan_.jobs[*job].kind, *job),
                                   [this, &running](std::string_view line) { take(step_in(line), running); });
    }
    return !running_.empty();
  }

  void take(test::Record step, Running& running) {
    if (step.empty() || plan_.jobs[running.job].kind != "sweep") return;
    running.last_step = Clock::now();
    running.item = step[0] == "begin" ? step.back() : "";
    running.has_begun = running.has_begun || step[0] == "begin";
    if (step[0] == "items") progress_[running.job].items = util::parse_unsigned(step.back()).value_or(0);
    if (step[0] == "begin") return;
    step.insert(step.begin(), {"step", std::to_string(running.job)});
    send(step);
  }

  bool has_ended(Running& running) {
    Worker& worker = *running.worker;
    const bool is_stuck = plan_.jobs[running.job].kind == "sweep" && Clock::now() > running.last_step + kLongestStep;
    if (!worker.ending() && (is_stuck || Clock::now() > plan_.deadline)) worker.stop("timed-out");
    if (!worker.ending()) return false;
    Progress& progress = progress_[running.job];
    --progress.workers;
    // A worker that got to no item would only do the same again.
    if (!running.item.empty()) ++progress.crashes;
    if ((!running.has_begun && items_left(running.job) > 0) || is_stuck) progress.crashes = kMostCrashes;
    send({"end", std::to_string(running.job), worker.ending()->how, std::to_string(worker.ending()->value),
          running.item, worker.tail()});
    return true;
  }

  const Plan& plan_;
  const Ledger& ledger_;
  std::vector<Progress> progress_;
  std::list<Running> running_;
  std::size_t started_ = 0;
};

struct Answer {
  std::string state = "unloadable";
  std::string detail;
};

// It has time of its own, since it may come after a command that has used up the plan's.
Answer ask(const Runtime& runtime, const Variables& variables) {
  Answer answer;
  Worker worker(runtime.argv, variables, [&](std::string_view line) {
    const test::Record step = step_in(line);
    if (step.empty()) return;
    if (step[0] != "load-error") answer.state = step[0] == "devices" ? "listed" : "unlisted";
    if (step.size() > 1) answer.detail = step[1];
  });
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(20);
  while (!worker.ending()) {
    Worker::attend({&worker});
    if (!worker.ending() && Clock::now() > deadline) worker.stop("timed-out");
  }
  if (worker.ending()->how == "timed-out") answer = {"unanswered", "it did not answer in time"};
  // A crash may be over something that the stand-in got wrong about this one GPU, so it is no answer.
  if (worker.ending()->how == "signalled")
    answer = {answer.state == "unloadable" ? answer.state : "unanswered",
              "it crashed with signal " + std::to_string(worker.ending()->value)};
  if (!worker.tail().empty()) answer.detail += "\n" + worker.tail();
  return answer;
}

}  // namespace

void run_pool(const Plan& plan, const Ledger& ledger) { Pool(plan, ledger).run(); }

// A run time that lists the control GPU, with no mask or override, works with the stand-in. So if it does not list the
// GPU under test, the fault is the image's.
bool probe(const Plan& plan, const Runtime& runtime) {
  Variables variables = plan.variables_for("sweep", kProbeJob);
  const Answer answer = ask(runtime, variables);
  std::erase_if(variables, [](const auto& variable) {
    return variable.first.ends_with("_VISIBLE_DEVICES") || variable.first.starts_with("HSA_OVERRIDE_GFX_VERSION");
  });
  variables[kTreeVariable] = plan.folder + "/control";
  const bool lists_control = answer.state == "unlisted" && ask(runtime, variables).state == "listed";
  send({"runtime", runtime.library, answer.state, lists_control ? "1" : "0", answer.detail});
  return answer.state == "listed" || answer.state == "unloadable";
}

}  // namespace gfxstack::stand_in
