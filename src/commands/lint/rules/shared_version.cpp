#include <fmt/core.h>

#include <map>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_shared_version(const Subject& subject, Findings& findings) {
  constexpr const char* kVariable = "SETUPTOOLS_SCM_PRETEND_VERSION";
  std::map<std::string, const Compilation*> first_by_version;
  for (const Compilation& build : subject.builds) {
    const std::string version = subject.trace.variable(*build.command, kVariable).value_or("");
    if (build.tool != Compilation::Tool::python || version.empty() || !is_known(version)) continue;
    const Compilation& first = *first_by_version.try_emplace(version, &build).first->second;
    if (first.folder == build.folder || (first.source != nullptr && first.source == build.source)) continue;
    findings.add(Severity::warning,
                 fmt::format("{} gives this build the version {}, as it did the one on {}", kVariable, shown(version),
                             subject.place_of(first.span)),
                 build.span);
    return;
  }
}

}  // namespace

extern const Rule shared_version{
    .id = "shared-version",
    .summary = "SETUPTOOLS_SCM_PRETEND_VERSION applies to the builds of two projects",
    .why =
        "Every project that takes its version from git gets that one instead, and checks of its version then go wrong.",
    .remedy = "set it for one command, or use SETUPTOOLS_SCM_PRETEND_VERSION_FOR_NAME",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ENV SETUPTOOLS_SCM_PRETEND_VERSION=1.2\n"
        "RUN pip install /src/one && pip install /src/two\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ENV SETUPTOOLS_SCM_PRETEND_VERSION_FOR_ONE=1.2\n"
        "RUN pip install /src/one && pip install /src/two\n",
    .check = check_shared_version,
};

}  // namespace gfxstack::lint
