#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

class DeadLayerFinder {
 public:
  explicit DeadLayerFinder(const Subject& subject) : subject_(subject) {}

  void look_at_files() {
    for (const Made& made : subject_.files.made) {
      const bool is_large = made.kind == Made::Kind::copy
                                ? is_archive(made.path) || !util::contains(util::base_name(made.path), ".")
                                : made.kind != Made::Kind::folder;
      if (made.removal != nullptr && is_large && is_stored(made, *made.removal->command))
        add(*made.removal->command, made.removal->span, "removing " + described(made) + " frees nothing", made.span);
    }
    for (const Removal& removal : subject_.files.removals) look_inside(removal);
    for (const Command& command : subject_.trace.commands) {
      const Options options(arguments_of(command), {});
      if (!is_one_of(command.program, {"chown", "chgrp", "chmod"}) || !options.has_letter("R")) continue;
      for (const Argument& word : options.operands) {
        const std::string path = dockerfile::path_in(command.folder, word.text);
        const Made* made = subject_.files.holding(path, command);
        if (made != nullptr && made->path == path && is_stored(*made, command) &&
            (made->kind != Made::Kind::copy || command.program != "chmod"))
          add(command, command.span, "this stores " + shown(path) + " a second time", made->span);
      }
    }
  }

  void look_at_python() {
    std::map<std::string, const Command*> installed;
    const Command* with_dependencies = nullptr;
    for (const PythonCall& call : subject_.python) {
      const Command& command = *call.command;
      const bool replaces = call.installs() && call.reinstalls();
      for (const NamedPackage& wanted : call.wanted) {
        const std::string name = wanted.name.empty() ? "this package" : wanted.name;
        const std::string what = (replaces ? "reinstalling " : "uninstalling ") + name + " frees nothing";
        const Command* earlier = installed.contains(name) ? installed.at(name) : nullptr;
        if (call.installs() && !wanted.name.empty()) installed.emplace(name, &command);
        if ((call.verb != "uninstall" && !replaces) || is_one_of(name, {"pip", "setuptools", "wheel"})) continue;
        // An uninstall is often a precaution, so only torch's family is then taken to have come with another package.
        if (earlier == nullptr && subject_.trace.base.is_bare) {
          if (!replaces && !subject_.knowledge.torch_family.is_member(name)) continue;
          earlier = with_dependencies;
        }
        if (earlier != nullptr && earlier->step < command.step) add(command, wanted.span, what, earlier->span);
        if (earlier == nullptr && !subject_.trace.base.is_bare) add_of_base(command, wanted.span, what);
        installed[name] = &command;
      }
      if (call.installs() && has_many_dependencies(call)) with_dependencies = &command;
    }
  }

  void look_at_system() {
    std::map<std::string, const Command*> installed;
    for (const SystemCall& call : subject_.system) {
      for (const Argument& package : call.packages) {
        if (call.verb == "install" && is_known(package.text)) installed.emplace(package.text, call.command);
        const auto earlier = installed.find(package.text);
        if (call.verb != "remove") continue;
        if (earlier == installed.end()) {
          if (subject_.base_name.starts_with("rocm/") || !subject_.trace.base.is_bare)
            add_of_base(*call.command, package.span, "removing " + shown(package.text) + " frees nothing");
          continue;
        }
        if (earlier->second->step < call.command->step)
          add(*call.command, package.span, "removing " + shown(package.text) + " frees nothing", earlier->second->span);
        installed.erase(earlier);
      }
    }
  }

  // For an image, `dead-bytes` has measured the waste. This names one cause of it.
  void look_at_revisions(Findings& findings) const {
    std::map<std::string, const dockerfile::Setting*> built;
    for (const dockerfile::Setting& setting : subject_.trace.settings) {
      if (setting.kind != dockerfile::Setting::Kind::argument || !names_revision(setting.name) ||
          !is_known(setting.value))
        continue;
      const std::string project = setting.name.substr(0, setting.name.rfind('_'));
      const dockerfile::Setting*& earlier = built[project];
      if (earlier != nullptr && earlier->value != setting.value && project != "GIT" && project != "VCS")
        findings.add(Severity::warning,
                     fmt::format("{} is built again, at {}; the build of {} stays in its layer", shown(project),
                                 shown(setting.value), subject_.place_of(earlier->span)),
                     setting.span, "build each project once, at the revision that you keep");
      if (earlier == nullptr || earlier->value != setting.value) earlier = &setting;
    }
  }

  std::map<std::size_t, Fault> by_step;  // one each, since one change mends them all

 private:
  static std::string described(const Made& made) {
    return shown(made.kind == Made::Kind::cache ? util::parent_path(made.path) : made.path);
  }

  bool has_many_dependencies(const PythonCall& call) const {
    return call.has_unseen || std::ranges::any_of(call.wanted, [&](const NamedPackage& wanted) {
             return util::matches_any(subject_.knowledge.stacks.brings_torch, wanted.name);
           });
  }

  bool is_stored(const Made& made, const Command& later) const {
    return made.step < later.step && !subject_.files.is_mounted(made.path, made.step);
  }

  void look_inside(const Removal& removal) {
    const Command& command = *removal.command;
    const Made* made = subject_.files.holding(removal.pattern, command);
    const bool is_in_package = removal.is_inside || util::contains(removal.pattern, "-packages/");
    if (made != nullptr && is_stored(*made, command) && removal.is_recursive &&
        ((made->kind == Made::Kind::environment && is_in_package && !installs_in_step(command)) ||
         (made->kind == Made::Kind::clone && removal.pattern == made->path + "/.git")))
      add(command, removal.is_inside ? command.span : removal.span,
          "removing files from " + shown(made->path) + " frees nothing", made->span);
    if (removal.pattern.starts_with("/opt/rocm") && removal.is_recursive && subject_.base_name.starts_with("rocm/") &&
        !removal.has_hit)
      add_of_base(command, removal.span, "removing " + shown(removal.pattern) + " frees nothing");
  }

  bool installs_in_step(const Command& command) const {
    const auto later = std::ranges::lower_bound(subject_.python, &command, {}, &PythonCall::command);
    return later != subject_.python.begin() && std::prev(later)->command->step == command.step &&
           std::prev(later)->installs();
  }

  void add(const Command& command, Span span, const std::string& what, Span earlier) {
    Fault fault{Severity::warning, span, what + ": it stays in the layer of " + subject_.place_of(earlier)};
    const auto [place, is_new] = by_step.emplace(command.step, fault);
    if (!is_new && place->second.severity > fault.severity) place->second = std::move(fault);
  }

  void add_of_base(const Command& command, Span span, const std::string& what) {
    by_step.emplace(command.step, Fault{Severity::note, span, what + " of what the base image has",
                                        "start from a base that lacks it"});
  }

  const Subject& subject_;
};

void check_dead_layer(const Subject& subject, Findings& findings) {
  // A definition's image has no layers.
  if (!subject.trace.is_shipped || subject.recipe.kind == dockerfile::Recipe::Kind::definition) return;
  DeadLayerFinder judge(subject);
  if (subject.is_history()) return judge.look_at_revisions(findings);
  judge.look_at_python();
  judge.look_at_system();
  judge.look_at_files();
  for (const auto& [step, fault] : judge.by_step) fault.add_to(findings);
}

}  // namespace

extern const Rule dead_layer{
    .id = "dead-layer",
    .summary = "a later step removes, replaces or changes the owner of files from an earlier layer",
    .why =
        "A layer cannot remove data from an earlier one. Files that a later step deletes are hidden, but still pulled "
        "and stored, and changing a file's owner copies the whole file.",
    .remedy = "do it in the step that makes the files, or make them in a stage that is not shipped",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN curl -LO https://example.org/data.tar.gz\n"
        "RUN rm data.tar.gz\n",
    .good =
        "FROM ubuntu:24.04\n"
        "RUN curl -LO https://example.org/data.tar.gz && rm data.tar.gz\n",
    .check = check_dead_layer,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
