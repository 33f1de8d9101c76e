#include <fmt/core.h>

#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

// Python searches its path before it asks an editable install's import hook, and takes any folder for a package.
void check_hidden_editable_install(const Subject& subject, Findings& findings) {
  for (const rootfs::Environment& environment : subject.system.environments) {
    std::vector<const Node*> folders = environment.path;
    if (subject.system.variables["PYTHONSAFEPATH"].empty())
      folders.insert(folders.begin(), subject.system.startup.folder);
    for (const auto& [name, source] : environment.editable_modules) {
      const Node* hiding = nullptr;
      for (const Node* folder : folders) {
        const Node* found = subject.inventory.tree().find(name, folder);
        if (found == nullptr || !found->is_folder()) continue;
        // A real package wins over such a folder wherever it lies on the path.
        const bool is_package = found == source || found->child("__init__.py") != nullptr;
        if (hiding == nullptr || is_package) hiding = is_package ? nullptr : found;
        if (is_package) break;
      }
      if (hiding == nullptr) continue;
      findings
          .add(Severity::warning,
               fmt::format("`import {}` would give the bare folder {}, and not the editable install in {}", name,
                           hiding->path(), source->path()),
               {hiding})
          .subjects = {name};
    }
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
        "workdir /src\npip /usr/lib/python3.12/site-packages ops "
        "1\n/usr/lib/python3.12/site-packages/__editable___ops_finder.py text=MAPPING = {'ops': "
        "'/src/ops/ops'}\n/src/ops/ops/__init__.py",
    .good =
        "workdir /srv\npip /usr/lib/python3.12/site-packages ops "
        "1\n/usr/lib/python3.12/site-packages/__editable___ops_finder.py text=MAPPING = {'ops': "
        "'/src/ops/ops'}\n/src/ops/ops/__init__.py",
    .check = check_hidden_editable_install,
    .properties = {.escapes_loading = true},
};

}  // namespace gfxstack::check
