// Stages and instructions to traces: the scopes of ARG and ENV, and which stages are built.

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/dockerfile/walker.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::dockerfile {
namespace {

constexpr std::size_t kMostStages = 1000;

struct Pair {
  std::string name;
  std::optional<std::string> value;
  Span span;
};

std::vector<Pair> pairs_of(const Instruction& instruction, char escape, const Expander& expander) {
  std::vector<Text> words = instruction.list.value_or(raw_words(instruction.text, escape));
  const auto expanded = [&](const Text& text) {
    return instruction.list ? text.value() : expander.whole(dockerfile_word(text, escape)).value();
  };
  if (instruction.keyword == "ENV" && !words.empty() && !util::contains(words[0].value(), "="))
    return {{expanded(words[0]), expanded(instruction.text.part(words[0].size()).trimmed()), instruction.text.span()}};
  std::vector<Pair> pairs;
  for (const Text& word : words) {
    const std::size_t equals = word.value().find('=');
    pairs.push_back({expanded(word.part(0, equals)), std::nullopt, word.span()});
    if (equals != std::string::npos) pairs.back().value = expanded(word.part(equals + 1));
  }
  return pairs;
}

// What all stages share.
struct Site {
  const Recipe& recipe;
  const Build& build;
  Budget budget;
  Variables globals;
  std::set<std::string> global_names;
};

class Follower {
 public:
  Follower(Site& site, const Argument& image)
      : site_(site),
        trace_{.image = image, .base = site.build.base_of(image.text)},
        expander_{trace_.variables, site.budget, [this](const Part& part) { return on_unset(part); }},
        folder_(trace_.base.is_bare ? "/" : kBaseFolder) {
    shell_.resize(2);
    shell_[0].add("/bin/sh", 0);
    shell_[1].add("-c", 0);
    trace_.variables.set("HOME", {"/root"});
  }

  void add(const Instruction& instruction) {
    site_.budget.spend_command();
    const std::string& keyword = instruction.keyword;
    Step& step = trace_.steps.emplace_back(Step{.keyword = keyword, .span = instruction.span, .folder = folder_});
    for (const Text& flag : instruction.flags) read_flag(expanded(flag), step);
    if (keyword == "ENV" || keyword == "ARG") return set(instruction);
    if (keyword == "RUN") return run(instruction);
    if (keyword == kEnvironmentScript) return run_environment(instruction);
    if (keyword == "SHELL") return void(shell_ = *instruction.list);
    const bool is_expanded = site_.recipe.kind == Recipe::Kind::dockerfile && keyword != "CMD" &&
                             keyword != "ENTRYPOINT" && keyword != "HEALTHCHECK" && keyword != "ONBUILD";
    const std::vector<Text> words =
        keyword == "WORKDIR" ? std::vector{instruction.text} : raw_words(instruction.text, site_.recipe.escape);
    for (const Text& word : instruction.list.value_or(words))
      step.words.push_back({is_expanded ? expanded(word) : word.value(), word.span()});
    if (step.words.empty()) return;
    if (keyword == "WORKDIR") folder_ = path_in(folder_, step.words[0].text);
    if (keyword == "USER")
      trace_.variables.set("HOME", {std::string(step.words[0].text == "root" ? "/root" : kUnknownText)});
    for (const Text& document : instruction.documents)
      trace_.writes.push_back(
          {path_in(folder_, step.words.back().text), document.value(), instruction.span, trace_.steps.size() - 1});
  }

  Trace finish() { return std::move(trace_); }

 private:
  std::string expanded(const Text& text) const {
    return expander_.whole(dockerfile_word(text, site_.recipe.escape)).value();
  }

  bool on_unset(const Part& part) {
    const std::string& name = part.text.value();
    if (declared_.contains(name)) return true;
    const bool is_sure = trace_.base.is_bare && !trace_.variables.is_clouded(trace_.variables.now());
    if (is_sure && site_.global_names.contains(name)) trace_.unset_globals.push_back({name, part.span});
    return is_sure && util::is_variable_name(name) && name != "PATH";
  }

  void read_flag(const std::string& flag, Step& step) const {
    const std::size_t equals = std::min(flag.find('='), flag.size() - 1);
    if (flag.starts_with("--from=")) step.sources.push_back(flag.substr(equals + 1));
    if (!flag.starts_with("--mount=")) return;
    for (const std::string_view option : util::split(std::string_view(flag).substr(equals + 1), ",")) {
      const std::string_view value = option.substr(std::min(option.find('='), option.size() - 1) + 1);
      if (option.starts_with("target=") || option.starts_with("dst=") || option.starts_with("destination="))
        step.mounts.push_back(path_in(folder_, value));
      if (option.starts_with("from=")) step.sources.emplace_back(value);
    }
  }

  void set(const Instruction& instruction) {
    const bool is_argument = instruction.keyword == "ARG";
    for (Pair& pair : pairs_of(instruction, site_.recipe.escape, expander_)) {
      if (is_argument && site_.build.arguments.contains(pair.name)) pair.value = site_.build.arguments.at(pair.name);
      if (!pair.value) pair.value = site_.globals[pair.name].value;
      if (is_argument) declared_.insert(pair.name);
      if (!is_argument) trace_.environment[pair.name] = trace_.settings.size();
      site_.budget.spend_bytes(pair.value.value_or("").size());
      trace_.settings.push_back({is_argument ? Setting::Kind::argument : Setting::Kind::image, pair.name,
                                 pair.value.value_or(std::string(kUnknownText)), pair.span, trace_.steps.size() - 1});
      // With no value it is exported all the same: whoever builds is meant to give one.
      trace_.variables.set(pair.name, {pair.value ? pair.value : trace_.variables[pair.name].value, true});
    }
  }

  void run(const Instruction& instruction) {
    std::vector<Text> words = instruction.list.value_or(shell_);
    if (const Text& script = instruction.text; script.value().starts_with("#!")) {
      words = raw_words(script.part(2, script.value().find('\n')), '\\');
      if (!words.empty() && util::base_name(words[0].value()) == "env") words.erase(words.begin());
      words.emplace_back().add("-c", 0);
    }
    if (!instruction.list) words.push_back(instruction.text);
    const std::size_t mark = trace_.variables.mark();
    trace_.variables.set("PWD", {folder_});
    Walker(trace_, site_.budget, expander_.on_unset).run(words, instruction.span);
    trace_.variables.restore(mark);
  }

  // Apptainer reads it with a shell of its own, which knows Bash's syntax.
  void run_environment(const Instruction& instruction) {
    std::vector<Text> words(2);
    words[0].add("bash", 0);
    words[1].add("-c", 0);
    words.push_back(instruction.text);
    const std::size_t settings = trace_.settings.size();
    const std::size_t commands = trace_.commands.size();
    Walker(trace_, site_.budget, [](const Part&) { return false; }).run(words, instruction.span);
    trace_.commands.resize(commands);
    for (std::size_t i = settings; i < trace_.settings.size(); ++i) {
      trace_.settings[i].kind = Setting::Kind::image;
      trace_.environment[trace_.settings[i].name] = i;
    }
  }

  Site& site_;
  Trace trace_;
  Expander expander_;
  std::string folder_;
  std::vector<Text> shell_;
  std::set<std::string> declared_;
};

class Stages {
 public:
  explicit Stages(Site& site) : site_(site) {
    const Recipe& recipe = site.recipe;
    if (recipe.stages.size() > kMostStages)
      throw util::Error("it has more than the limit of " + std::to_string(kMostStages) + " stages");
    const Expander expander{site.globals, site.budget, [](const Part&) { return true; }};
    for (const auto& [name, value] : {std::pair{"TARGETARCH", "amd64"}, {"TARGETOS", "linux"}})
      site.globals.set(name, {site.build.arguments.contains(name) ? site.build.arguments.at(name) : value});
    for (const Instruction& instruction : recipe.global_arguments) {
      for (const Pair& pair : pairs_of(instruction, recipe.escape, expander)) {
        site.globals.set(pair.name,
                         {site.build.arguments.contains(pair.name) ? site.build.arguments.at(pair.name) : pair.value});
        site.global_names.insert(pair.name);
      }
    }
    for (const Stage& stage : recipe.stages) {
      const std::string image = expander.whole(dockerfile_word(stage.base, recipe.escape)).value();
      const bool can_continue = recipe.kind == Recipe::Kind::dockerfile;
      parents_.push_back(can_continue ? named(image, images_.size()) : std::nullopt);
      images_.push_back({image, stage.base.span()});
    }
  }

  std::vector<Trace> follow() {
    const std::string& wanted = site_.build.target;
    const std::optional<std::size_t> target = wanted.empty() ? images_.size() - 1 : named(wanted, images_.size());
    if (!target) throw util::Error("it has no stage '" + wanted + "'", known_stages());
    std::vector<Trace> traces;
    std::vector<std::size_t> tips{*target};
    for (std::size_t stage = 0; wanted.empty() && stage < *target; ++stage)
      if (!util::has(parents_, stage)) tips.push_back(stage);
    for (std::size_t i = 0; i < tips.size(); ++i) {
      traces.push_back(follow_to(tips[i]));
      for (const Step& step : traces.back().steps)
        for (const std::string& source : step.sources)
          if (const auto stage = named_or_numbered(source); stage && !wanted.empty()) util::add_once(tips, *stage);
    }
    traces[0].is_shipped = true;
    return traces;
  }

 private:
  std::optional<std::size_t> named(const std::string& name, std::size_t before) const {
    const std::string key = util::lower(name);
    while (before-- > 0)
      if (!key.empty() && site_.recipe.stages[before].name == key) return before;
    return std::nullopt;
  }

  std::optional<std::size_t> named_or_numbered(const std::string& name) const {
    const std::optional<std::uint64_t> number = util::parse_unsigned(name);
    return number && *number < images_.size() ? number : named(name, images_.size());
  }

  std::string known_stages() const {
    std::vector<std::string> names;
    for (const Stage& stage : site_.recipe.stages)
      if (!stage.name.empty()) names.push_back(stage.name);
    return names.empty() ? "none of its stages has a name" : "it has " + util::join_words(names, "and");
  }

  Trace follow_to(std::size_t tip) {
    std::vector<std::size_t> lineage{tip};
    while (parents_[lineage.back()]) lineage.push_back(*parents_[lineage.back()]);
    Follower follower(site_, images_[lineage.back()]);
    for (; !lineage.empty(); lineage.pop_back())
      for (const Instruction& instruction : site_.recipe.stages[lineage.back()].instructions) follower.add(instruction);
    return follower.finish();
  }

  Site& site_;
  std::vector<Argument> images_;
  std::vector<std::optional<std::size_t>> parents_;
};

}  // namespace

std::vector<Trace> follow(const Recipe& recipe, const Build& build) {
  Site site{.recipe = recipe, .build = build};
  return Stages(site).follow();
}

}  // namespace gfxstack::dockerfile
