#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_clones(const Subject& subject, Findings& findings) {
  std::set<const Made*> judged;
  for (const Compilation& build : subject.builds) {
    const Made* clone = build.source;
    if (clone == nullptr || clone->kind != Made::Kind::clone || !judged.insert(clone).second) continue;
    const std::string name = shown(util::base_name(clone->url));
    // It may well compile nothing.
    const Severity severity = build.is_editable && build.project == nullptr ? Severity::note : Severity::warning;
    if (clone->ref.text.empty())
      findings.add(severity, name + " is built from the latest commit of its default branch", clone->span);
    else if (!is_pinned(clone->ref.text))
      findings.add(severity, name + " is built from the branch " + shown(clone->ref.text) + ", which moves",
                   clone->ref.span);
    if (clone->stale_checkout != nullptr)
      findings.add(Severity::warning, "the submodules of " + name + " are not updated by this checkout",
                   clone->stale_checkout->span, "follow it with `git submodule update --init --recursive`");
  }
}

bool is_dated(std::string_view version) {
  constexpr std::size_t kDate = 8;
  const std::size_t at = version.find("202");
  return version.starts_with("==") && at != std::string_view::npos && at + kDate <= version.size() &&
         version.find_first_not_of("0123456789", at) >= at + kDate;
}

void check_requirements(const Subject& subject, Findings& findings) {
  for (const PythonCall& call : subject.python) {
    bool is_nightly = !call.index.empty() && util::contains(call.index[0].text, "nightl");
    for (const NamedPackage& wanted : call.wanted) {
      if (!call.installs()) continue;
      const std::string_view url = wanted.url;
      const std::size_t at = url.find('@', url.find('/', url.find("//") + 2));
      const std::string_view ref = at == std::string_view::npos ? "" : url.substr(at + 1, url.find('#', at) - at - 1);

      if (url.starts_with("git+") && is_known(url) && !is_pinned(ref))
        findings.add(Severity::warning,
                     (wanted.name.empty() ? "this package" : wanted.name) + " is built from a branch, which moves",
                     wanted.span, "end the address with @ and a commit or a tag");
      if (url.ends_with(".whl") && (util::contains(url, "/continuous") || util::contains(url, "/latest/")))
        findings.add(Severity::warning, "the file at this address is replaced with each new build of its project",
                     wanted.span, "install a release, or add #sha256= to the address");
      if (is_dated(wanted.specifier) && std::exchange(is_nightly, false))
        findings.add(Severity::warning, "this nightly will be dropped from its index", wanted.span,
                     "pin a release, or keep a copy of the wheel");
    }
  }
}

void check_unused_arguments(const Subject& subject, Findings& findings) {
  // A script or a Makefile from the context reads it as a variable.
  std::size_t last_unseen = 0;
  for (const Command& command : subject.trace.commands) {
    const bool runs_file =
        is_one_of(command.program, {"bash", "sh", ".", "source"}) || command.program.ends_with(".sh");
    if (runs_file && subject.files.holding(command.folder, command, true) == nullptr) last_unseen = command.step;
  }
  for (const Compilation& build : subject.builds)
    if (build.source == nullptr && !build.folder.empty()) last_unseen = std::max(last_unseen, build.command->step);
  std::set<std::string_view> used;
  const std::string_view source = subject.recipe.source;
  for (std::size_t at = source.find('$'); at != std::string_view::npos; at = source.find('$', at + 1)) {
    const std::string_view rest = source.substr(at + (source.substr(at).starts_with("${") ? 2 : 1));
    used.insert(rest.substr(0, rest.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")));
  }
  const bool has_source = std::ranges::any_of(subject.trace.commands, [](const Command& command) {
    return command.program == "git" || mentions(command, "git+");
  });
  for (const dockerfile::Setting& setting : subject.trace.settings)
    if (has_source && setting.kind == dockerfile::Setting::Kind::argument && names_revision(setting.name) &&
        setting.step >= last_unseen && !used.contains(setting.name) && is_known(setting.value))
      findings.add(Severity::warning, shown(setting.name) + " is never used, so it pins nothing", setting.span,
                   "check it out, or remove it");
}

// Engines shorten or drop a script, but keep its arguments.
void check_arguments_of_history(const Subject& subject, Findings& findings) {
  std::set<std::string> told;
  for (const Compilation& build : subject.builds)
    if (build.source != nullptr) told.insert(build.source->ref.text);
  std::set<std::string> seen;
  for (const dockerfile::Setting& setting : subject.trace.settings)
    if (setting.kind == dockerfile::Setting::Kind::argument && names_revision(setting.name) && !setting.value.empty() &&
        !is_pinned(setting.value) && !told.contains(setting.value) &&
        seen.insert(setting.name + "=" + setting.value).second)
      findings.add(Severity::warning, shown(setting.name) + " is the branch " + shown(setting.value) + ", which moves",
                   setting.span);
}

// The same tag of AMD's images moves to each new ROCm, which may even lie in other folders.
void check_base(const Subject& subject, Findings& findings) {
  const Argument& image = subject.trace.image;
  const std::string_view name = subject.base_name;
  const std::string_view tag = util::contains(name, ":") ? name.substr(name.find(':') + 1) : "latest";
  const bool moves = is_one_of(tag, {"latest", "nightly", "main", "rocm"}) || tag.starts_with("latest-");
  if (moves && is_known(image.text) && !util::contains(image.text, "@") && util::contains(name, "rocm") &&
      util::contains(name, "/") && !name.ends_with(".sif") && !image.text.starts_with("localhost/"))
    findings.add(Severity::warning, fmt::format("the base's tag {} moves to each new release of ROCm", shown(tag)),
                 image.span, "name a tag that has a version, or a digest");
}

void check_unpinned_source(const Subject& subject, Findings& findings) {
  check_base(subject, findings);
  check_clones(subject, findings);
  check_requirements(subject, findings);
  (subject.is_history() ? check_arguments_of_history : check_unused_arguments)(subject, findings);
}

}  // namespace

extern const Rule unpinned_source{
    .id = "unpinned-source",
    .summary = "a source or download is not pinned, so it can change or disappear",
    .why =
        "ROCm projects follow the newest ROCm release, so a branch that built last month may not build today. Nobody "
        "can tell afterwards which code an image has.",
    .remedy = "check out a commit or a tag",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN git clone https://github.com/ROCm/rccl-tests && make -C rccl-tests\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN git clone -b rocm-7.2.4 https://github.com/ROCm/rccl-tests && make -C rccl-tests\n",
    .check = check_unpinned_source,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
