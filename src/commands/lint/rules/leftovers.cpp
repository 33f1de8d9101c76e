// What a build leaves in the image.

#include <map>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

// The paths that the finished image refers to.
std::set<std::string> paths_in_use(const Subject& subject) {
  std::set<std::string> paths;
  const auto add = [&](std::string_view folder, std::string_view text) {
    for (const std::string_view piece : util::split(text, ":= \t\n\"'"))
      if (piece.starts_with('/') || !folder.empty()) paths.insert(dockerfile::path_in(folder, piece));
  };
  for (const auto& [name, index] : subject.trace.environment) add("", subject.trace.settings[index].value);
  for (const dockerfile::Write& write : subject.trace.writes) add("", write.text);
  for (const Placement& placement : subject.files.placements)
    if (placement.is_link) add("", placement.from);
  std::string last_folder;
  for (const dockerfile::Step& step : subject.trace.steps) {
    for (const Argument& word : step.words) {
      if (step.keyword == "WORKDIR") last_folder = dockerfile::path_in(step.folder, word.text);
      if (step.keyword == "CMD" || step.keyword == "ENTRYPOINT") add(step.folder, word.text);
    }
  }
  paths.insert(last_folder);
  for (const Compilation& build : subject.builds) {
    if (build.is_editable) paths.insert(build.folder);
    for (const Argument& word : build.command->words)
      if (util::contains(util::lower(word.text.substr(0, word.text.find('='))), "prefix") &&
          !util::contains(word.text, "PREFIX_PATH"))
        add(build.command->folder, word.text.substr(word.text.find('=') + 1));
  }
  return paths;
}

bool is_used(const std::set<std::string>& paths, const std::string& tree) {
  const auto inside = paths.lower_bound(tree + "/");
  return paths.contains(tree) || (inside != paths.end() && is_within(*inside, tree));
}

bool stays(const Subject& subject, const Made& made, const Command& after) {
  return made.removal == nullptr && is_known(made.path) && !subject.files.is_mounted(made.path, made.step) &&
         !subject.files.may_be_removed(made.path, after);
}

void check_conda(const Subject& subject, Faults& faults) {
  const Command* first = nullptr;
  for (const Command& command : subject.trace.commands) {
    const bool is_conda = is_one_of(command.program, {"conda", "mamba", "micromamba"}) && command.words.size() > 1;
    if ((is_conda && command.words[1].text == "clean") || (command.program == "rm" && mentions(command, "/pkgs")))
      first = nullptr;
    if (is_conda && first == nullptr && is_one_of(command.words[1].text, {"install", "create", "env"}) &&
        subject.trace.steps[command.step].mounts.empty() && !subject.trace.variable(command, "CONDA_PKGS_DIRS"))
      first = &command;
  }
  if (first != nullptr)
    faults.push_back({Severity::warning, first->span, "conda's package cache stays in the image",
                      "end each such step with `conda clean --all --yes`"});
}

void check_leftovers(const Subject& subject, Faults& faults) {
  if (!subject.trace.is_shipped) return;
  const std::set<std::string> paths = paths_in_use(subject);
  std::set<const Made*> judged;
  for (const Compilation& build : subject.builds)
    if (build.installs && build.source != nullptr && judged.insert(build.source).second &&
        stays(subject, *build.source, *build.command) && !is_used(paths, build.source->path))
      faults.push_back({Severity::warning, build.source->span,
                        shown(build.source->path) + " stays in the image after it is installed"});
  std::set<std::string> folders;
  for (const PythonCall& call : subject.python) {
    for (const NamedPackage& wanted : call.wanted) {
      if (!call.installs() || !wanted.path.ends_with(".whl") || !is_known(wanted.path)) continue;
      const std::string folder(util::parent_path(wanted.path));
      const bool may_be_of_base = !subject.trace.base.is_bare && subject.builds.empty() &&
                                  subject.files.holding(wanted.path, *call.command) == nullptr;
      if (!may_be_of_base && !subject.files.is_mounted(wanted.path, call.command->step) &&
          !subject.files.may_be_removed(wanted.path, *call.command) && folders.insert(folder).second)
        faults.push_back(
            {Severity::warning, wanted.span,
             "the wheels in " + shown(folder.empty() ? "/" : folder) + " are shipped twice: as files, and installed",
             "make or fetch them in another stage, and install them from a RUN --mount=type=bind"});
    }
  }
  check_conda(subject, faults);
}

void check_misses(const Subject& subject, Faults& faults) {
  if (!subject.trace.is_shipped) return;
  // Any word may have made a file of that name, and an archive or a script anything.
  std::map<std::string, const Command*, std::less<>> named;
  std::set<std::size_t> opaque_steps;
  for (const Command& command : subject.trace.commands) {
    if (is_one_of(command.program, {"tar", "unzip"})) opaque_steps.insert(command.step);
    if (is_one_of(command.program, {"rm", "cd", "git"})) continue;
    for (const Argument& word : arguments_of(command)) named.emplace(util::base_name(word.text), &command);
  }
  std::map<std::size_t, const Made*> staying;
  for (const Made& made : subject.files.made)
    if (made.kind == Made::Kind::clone && made.removal == nullptr && is_known(made.path))
      staying.emplace(made.step, &made);
  for (const Removal& removal : subject.files.removals) {
    const auto found = staying.find(removal.command->step);
    if (found == staying.end() || !removal.is_recursive || removal.is_inside) continue;
    const Made& clone = *found->second;
    const std::string name(util::base_name(removal.pattern));
    const std::string start = name.substr(0, name.find_first_of("*?["));
    const auto mention = named.lower_bound(start);
    const bool is_beside = util::parent_path(removal.pattern) == util::parent_path(clone.path) && !removal.has_hit &&
                           !opaque_steps.contains(clone.step) && !start.empty() && !start.starts_with('.') &&
                           (mention == named.end() || !mention->first.starts_with(start));
    const bool is_from_within = name == util::base_name(clone.path) && is_within(removal.command->folder, clone.path) &&
                                removal.pattern == removal.command->folder + "/" + name;
    if ((is_beside || is_from_within) && removal.command > &subject.trace.commands[clone.moment] &&
        stays(subject, clone, subject.trace.commands[clone.moment]))
      faults.push_back(
          {Severity::warning, removal.span,
           is_beside ? "nothing made " + shown(removal.pattern) + ", and the clone in " + shown(clone.path) + " stays"
                     : "this runs inside the clone, so " + shown(clone.path) + " stays",
           "remove " + shown(clone.path)});
  }
}

}  // namespace

extern const Rule leftover_build_files{
    .entry =
        {.id = "leftover-build-files",
         .summary = "a source tree, a wheel or conda's cache stays in the image after it is installed",
         .why = "A ROCm build tree holds objects for every GPU, and is often larger than what it installs.",
         .remedy = "remove it in the same step, or build in another stage",
         .bad_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                       "RUN git clone -b v1.18.0 https://github.com/openucx/ucx /ucx && make -C /ucx install\n",
         .good_recipe =
             "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
             "RUN git clone -b v1.18.0 https://github.com/openucx/ucx /ucx && make -C /ucx install && rm -rf /ucx\n"},
    .check = check_leftovers,
};

extern const Rule cleanup_misses{
    .entry = {.id = "cleanup-misses",
              .summary = "`rm -rf` names a path that nothing made, while a clone of the same step stays",
              .why = "With -f, rm says nothing of a path that is not there, so a renamed folder stays unnoticed.",
              .remedy = "remove the folder that the step really made",
              .bad_recipe =
                  "FROM ubuntu:24.04\n"
                  "RUN cd /tmp && git clone -b v4.1.6 https://github.com/open-mpi/ompi && rm -rf /tmp/openmpi-*\n",
              .good_recipe =
                  "FROM ubuntu:24.04\n"
                  "RUN cd /tmp && git clone -b v4.1.6 https://github.com/open-mpi/ompi && rm -rf /tmp/ompi\n"},
    .check = check_misses,
};

}  // namespace gfxstack::lint
