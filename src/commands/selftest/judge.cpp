#include "commands/selftest/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/selftest/host_list.hpp"
#include "commands/selftest/manual.hpp"

namespace gfxstack::selftest {
namespace {

using report::ManualEntry;
using report::Severity;

constexpr std::size_t kFewestPeers = 3;
constexpr std::size_t kTestsNamed = 3;
constexpr std::size_t kLongestHostList = 200;
constexpr std::size_t kLongestMessage = 400;

const ManualEntry& rule_for(const Failure& failure) {
  if (failure.kind == "no-gpu") return kNoGpu;
  if (failure.kind == "launch") return kFailedLaunch;
  return failure.kind == "data" ? kWrongData : kUnfinished;
}

// "; also a, b and 3 more", for all but the first.
std::string others_among(std::vector<std::string> tests) {
  if (tests.size() < 2) return "";
  tests.erase(tests.begin());
  return "; also " + util::some_of(tests, kTestsNamed);
}

// Empty if the node keeps up.
std::string shortfall_of(const Result& result, const Usual& usual, double tolerance, std::string_view whose) {
  struct Slow {
    double share;
    std::string_view copy;
    double usual_rate;
  };
  std::vector<Slow> slow;
  for (const Rate& rate : result.rates) {
    const auto found = usual.bytes_per_second.find(rate.copy);
    if (found == usual.bytes_per_second.end()) continue;
    const double share = rate.bytes_per_second.value_or(0) / found->second;
    if (share < 1 - tolerance) slow.push_back({share, rate.copy, found->second});
  }
  if (slow.empty()) return "";
  std::ranges::stable_sort(slow, {}, &Slow::share);
  std::vector<std::string> copies;
  copies.reserve(slow.size());
  for (const Slow& each : slow) copies.emplace_back(each.copy);
  const auto& [share, copy, usual_rate] = slow[0];
  const std::string what = share == 0
                               ? "could not be measured, against"
                               : fmt::format("is {}, {:.0f}% below", rate_text(share * usual_rate), 100 * (1 - share));
  return fmt::format("{} {} {} {}{}", copy, what, whose, rate_text(usual_rate), others_among(std::move(copies)));
}

class Judge {
 public:
  Judge(const Collector& collected, const Expectations& expected)
      : collected_(collected), expected_(expected), listed_(expected.nodes.begin(), expected.nodes.end()) {}

  ClusterReport run() {
    report_.expects_nodes = !listed_.empty();
    std::vector<const Result*> sound;
    for (const Result& result : collected_.results()) {
      report_.nodes.try_emplace(name_of(result.node), Status::passed);
      if (result.failures.empty()) sound.push_back(&result);
      report_failures(result);
    }
    const Baseline peers = medians_of(sound);
    for (const Result* result : sound)
      if (has_all_gpus(*result, peers)) compare_speeds(*result, peers);
    report_silence();
    const std::size_t flagged = std::erase_if(
        sound, [&](const Result* result) { return report_.nodes.at(name_of(result->node)) != Status::passed; });
    report_.medians = flagged == 0 ? peers : medians_of(sound);
    fold_findings();
    return std::move(report_);
  }

 private:
  // Outside Slurm a node may give its name with the domain.
  std::string name_of(const std::string& node) const {
    const std::string short_name = node.substr(0, node.find('.'));
    return !listed_.contains(node) && listed_.contains(short_name) ? short_name : node;
  }

  void add(const std::string& node, Status status, const ManualEntry& rule, Severity severity, std::string detail) {
    const std::string name = name_of(node);
    std::set<std::string>& nodes = said_[{severity, status, rule.id, std::move(detail)}];
    if (name.empty()) return;
    nodes.insert(name);
    Status& worst = report_.nodes.try_emplace(name, status).first->second;
    worst = std::min(worst, status);
  }

  void report_failures(const Result& result) {
    std::map<const ManualEntry*, std::pair<std::string, std::vector<std::string>>> by_rule;
    for (const Failure& failure : result.failures) {
      auto& [first, tests] = by_rule[&rule_for(failure)];
      const bool is_of_whole_run = failure.kind == "no-gpu" || failure.kind == "crash";
      if (tests.empty()) first = (is_of_whole_run ? "" : failure.test + ": ") + failure.message;
      tests.push_back(failure.test);
    }
    for (const auto& [rule, failed] : by_rule) {
      add(result.node, Status::wrong, *rule, Severity::error,
          util::one_line(failed.first, kLongestMessage) + others_among(failed.second));
    }
  }

  bool has_all_gpus(const Result& result, const Baseline& peers) {
    const Setup& own = result.setup;
    const auto refuse = [&](const Setup& other, std::string_view who_has) {
      add(result.node, Status::wrong, kFewerGpus, Severity::error,
          fmt::format("{} x {}, where {} {}", own.gpus, own.model, who_has, other.gpus));
      return false;
    };
    const Setup* larger = nullptr;
    if (expected_.baseline) {
      for (const auto& [setup, usual] : *expected_.baseline) {
        if (setup.model == own.model && setup.gpus == own.gpus) return true;
        if (larger == nullptr && setup.model == own.model && setup.gpus > own.gpus) larger = &setup;
      }
    }
    if (larger != nullptr) return refuse(*larger, "the baseline has");
    const std::size_t alike = peers.contains(own) ? peers.at(own).nodes : 1;
    for (const auto& [setup, usual] : peers)
      if (setup.model == own.model && setup.gpus > own.gpus && usual.nodes >= alike) return refuse(setup, "peers have");
    return true;
  }

  void compare_speeds(const Result& result, const Baseline& peers) {
    const auto is_slow = [&](const Usual& usual, const ManualEntry& rule, Severity severity, std::string_view whose) {
      const std::string shortfall = shortfall_of(result, usual, expected_.tolerance, whose);
      if (!shortfall.empty()) add(result.node, Status::slow, rule, severity, shortfall);
      return !shortfall.empty();
    };
    if (const std::optional<Baseline>& baseline = expected_.baseline) {
      if (!baseline->contains(result.setup)) {
        add(result.node, Status::passed, kNoBaseline, Severity::warning,
            "the baseline has nothing for " + result.setup.text());
      } else if (is_slow(baseline->at(result.setup), kBelowBaseline, Severity::error, "the baseline's")) {
        return;
      }
    }
    if (const auto alike = peers.find(result.setup); alike != peers.end() && alike->second.nodes >= kFewestPeers)
      is_slow(alike->second, kBelowPeers, Severity::warning, "the peers'");
  }

  void report_silence() {
    // A damaged line may have told of a failure, whatever else the node has said.
    for (const std::string& node : collected_.damaged()) {
      add(node, Status::silent, kDamagedLine, Severity::error,
          node.empty() ? "a line is cut before its node's name" : "the line is cut or altered");
    }
    for (const std::string& file : collected_.empty_files())
      add("", Status::silent, kEmptyLog, Severity::error, "there is no result in " + file);
    for (const std::string& node : listed_)
      if (!report_.nodes.contains(node)) add(node, Status::silent, kSilentNode, Severity::error, "no result");
  }

  void fold_findings() {
    const report::Manual rules = manual();
    for (const auto& [key, names] : said_) {
      const auto& [severity, status, rule, detail] = key;
      std::vector<std::string> nodes(names.begin(), names.end());
      std::string who = util::one_line(to_host_list(nodes), kLongestHostList);
      if (nodes.size() > 1) who += fmt::format(" ({} nodes)", nodes.size());
      report_.findings.push_back({{.rule = std::string(rule),
                                   .severity = severity,
                                   .message = who.empty() ? detail : who + ": " + detail,
                                   .help = std::string(report::find_entry(rules, rule)->remedy)},
                                  std::move(nodes)});
    }
  }

  const Collector& collected_;
  const Expectations& expected_;
  std::set<std::string> listed_;
  std::map<std::tuple<Severity, Status, std::string_view, std::string>, std::set<std::string>> said_;
  ClusterReport report_;
};

}  // namespace

ClusterReport judge(const Collector& collected, const Expectations& expected) {
  return Judge(collected, expected).run();
}

}  // namespace gfxstack::selftest
