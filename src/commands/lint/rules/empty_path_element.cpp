#include <map>
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_empty_elements(const Subject& subject, Findings& findings) {
  std::map<std::string, const dockerfile::Setting*> causes;
  for (const dockerfile::Setting& setting : subject.trace.settings) {
    if (setting.kind != dockerfile::Setting::Kind::image || !is_one_of(setting.name, {"LD_LIBRARY_PATH", "PYTHONPATH"}))
      continue;
    if (setting.value.starts_with(':') || setting.value.ends_with(':') || util::contains(setting.value, "::"))
      causes.emplace(setting.name, &setting);
    else
      causes.erase(setting.name);
  }
  for (const auto& [name, setting] : causes)
    if (subject.trace.is_shipped)
      findings.add(Severity::warning, name + " has an empty element, which means the current folder", setting->span);
}

}  // namespace

extern const Rule empty_path_element{
    .id = "empty-path-element",
    .summary = "LD_LIBRARY_PATH or PYTHONPATH has an empty element",
    .why =
        "An empty element means the current directory, so a library or module that happens to be there is loaded "
        "instead of the real one.",
    .remedy = "remove the colon; to extend a variable that may be unset, write ${NAME:+:$NAME}",
    .bad =
        "FROM ubuntu:24.04\n"
        "ENV PYTHONPATH=/workspace/aiter:\n",
    .good =
        "FROM ubuntu:24.04\n"
        "ENV PYTHONPATH=/workspace/aiter\n",
    .check = check_empty_elements,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
