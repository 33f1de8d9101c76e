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

void check_conda(const Subject& subject, Findings& findings) {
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
    findings.add(Severity::warning, "conda's package cache stays in the image", first->span,
                 "end each such step with `conda clean --all --yes`");
}

void check_leftovers(const Subject& subject, Findings& findings) {
  if (!subject.trace.is_shipped) return;
  const std::set<std::string> paths = paths_in_use(subject);
  std::set<const Made*> judged;
  for (const Compilation& build : subject.builds)
    if (build.installs && build.source != nullptr && judged.insert(build.source).second &&
        subject.files.stays(*build.source, *build.command) && !is_used(paths, build.source->path))
      findings.add(Severity::warning, shown(build.source->path) + " stays in the image after it is installed",
                   build.source->span);
  std::set<std::string> folders;
  for (const PythonCall& call : subject.python) {
    for (const NamedPackage& wanted : call.wanted) {
      if (!call.installs() || !wanted.path.ends_with(".whl") || !is_known(wanted.path)) continue;
      const std::string folder(util::parent_path(wanted.path));
      const bool may_be_of_base = !subject.trace.base.is_bare && subject.builds.empty() &&
                                  subject.files.holding(wanted.path, *call.command) == nullptr;
      if (!may_be_of_base && !subject.files.is_mounted(wanted.path, call.command->step) &&
          !subject.files.may_be_removed(wanted.path, *call.command) && folders.insert(folder).second)
        findings.add(
            Severity::warning,
            "the wheels in " + shown(folder.empty() ? "/" : folder) + " are shipped twice: as files, and installed",
            wanted.span, "make or fetch them in another stage, and install them from a RUN --mount=type=bind");
    }
  }
  check_conda(subject, findings);
}

}  // namespace

extern const Rule leftover_build_files{
    .id = "leftover-build-files",
    .summary = "a source tree, a wheel or conda's cache stays in the image after it is installed",
    .why = "A ROCm build tree holds objects for every GPU, and is often larger than what it installs.",
    .remedy = "remove it in the same step, or build in another stage",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN git clone -b v1.18.0 https://github.com/openucx/ucx /ucx && make -C /ucx install\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN git clone -b v1.18.0 https://github.com/openucx/ucx /ucx && make -C /ucx install && rm -rf /ucx\n",
    .check = check_leftovers,
};

}  // namespace gfxstack::lint
