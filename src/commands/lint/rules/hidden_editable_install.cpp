#include <fmt/core.h>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_hidden_editable_install(const Subject& subject, Findings& findings) {
  const dockerfile::Step* last = nullptr;
  for (const dockerfile::Step& step : subject.trace.steps)
    if (step.keyword == "WORKDIR" && !step.words.empty()) last = &step;
  if (last == nullptr || !subject.trace.is_shipped || subject.trace.environment.contains("PYTHONSAFEPATH")) return;
  const std::string folder = dockerfile::path_in(last->folder, last->words[0].text);
  const auto path = subject.trace.environment.find("PYTHONPATH");
  for (const Compilation& build : subject.builds) {
    const std::string_view name = util::base_name(build.folder);
    // `setup.py develop` and these two modes put the source on the path, where a real package wins.
    if (!build.is_editable || !is_known(folder) || build.folder != dockerfile::path_in(folder, name) ||
        !util::is_variable_name(name) || name != util::lower(name) || mentions(*build.command, "setup.py") ||
        mentions(*build.command, "editable_mode") ||
        (path != subject.trace.environment.end() &&
         util::contains(subject.trace.settings[path->second].value, build.folder)))
      continue;
    // Of another project it is not known that setuptools builds it, or that its package has the folder's name.
    findings.add(build.project != nullptr ? Severity::warning : Severity::note,
                 fmt::format("in {}, `import {}` gives the bare folder {}, and not the editable install of {}",
                             shown(folder), shown(name), shown(build.folder), subject.place_of(build.span)),
                 last->words[0].span);
  }
}

}  // namespace

extern const Rule hidden_editable_install{
    .id = "hidden-editable-install",
    .summary = "a folder of the same name hides an editable install",
    .why =
        "When Python starts in the working directory, it mistakes a source checkout there for an empty package. "
        "Imports then fail with \"cannot import name ... (unknown location)\".",
    .remedy = "install it with `--config-settings editable_mode=compat`, or use another working directory",
    .bad =
        "FROM rocm/pytorch:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0\n"
        "COPY vllm /src/vllm\n"
        "RUN pip install -e /src/vllm\n"
        "WORKDIR /src\n",
    .good =
        "FROM rocm/pytorch:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0\n"
        "COPY vllm /src/vllm\n"
        "RUN pip install -e /src/vllm\n"
        "WORKDIR /srv\n",
    .check = check_hidden_editable_install,
};

}  // namespace gfxstack::lint
