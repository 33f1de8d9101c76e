#include "commands/lint/torch_sources.hpp"

#include <algorithm>
#include "base/util/text.hpp"

namespace gfxstack::lint {

Source source_of(const PythonCall& call) {
  const std::string index = call.index.empty() ? "" : call.index[0].text;
  const auto any_other = [&](auto test) { return std::ranges::any_of(call.other_sources, test, &Argument::text); };
  if (is_rocm_source(index)) return Source::rocm;
  if (util::contains(index, "/cu1")) return Source::cuda;
  const bool is_general = index.empty() || util::contains(index, "pypi");
  if (!is_general || call.options.has({"--no-index"})) return Source::unsure;
  if (!any_other(is_rocm_source)) {
    const auto may_have_torch = [](const std::string& url) { return !util::contains(url, "/cu1"); };
    return any_other(may_have_torch) ? Source::unsure : Source::general;
  }
  // uv takes a package from the first index that has it, and the general one comes last.
  return call.is_uv && !util::contains(call.options.value({"--index-strategy"}), "best") ? Source::rocm : Source::mixed;
}

bool is_held(const NamedPackage& wanted, const PythonCall& call) {
  return !wanted.is_from_index() || util::contains(wanted.specifier, "+") || !is_known(wanted.specifier) ||
         call.has_constraints;
}

Environment::Environment(const Subject& subject)
    : subject_(subject), has_(subject.base.has.begin(), subject.base.has.end()) {
  if (const std::size_t at = subject.base_name.find("pytorch_release_"); at != std::string::npos)
    torch_of_base_ = util::Version(subject.base_name.substr(at + std::string_view("pytorch_release_").size()));
  if (!subject.trace.base.is_bare && has_.empty()) unseen_from_ = 0;
  for (const Command& command : subject.trace.commands)
    if (is_one_of(command.program, {"conda", "mamba", "micromamba", "poetry", "bash", "sh"}) ||
        command.program.ends_with(".sh") || mentions(command, "setup.py") || mentions(command, "python3-torch"))
      unseen_from_ = std::min(unseen_from_, command.step);
  for (std::size_t step = 0; step < subject.trace.steps.size(); ++step)
    if (!subject.trace.steps[step].sources.empty()) unseen_from_ = std::min(unseen_from_, step);
}

bool Environment::satisfies(const NamedPackage& wanted, const PythonCall& call) const {
  const bool is_exact = wanted.specifier.starts_with("==");
  if (call.reinstalls() || (call.upgrades() && !is_exact) || !may_have(wanted.name, call)) return false;
  return !is_exact || wanted.name != "torch" || torch_of_base_.empty() ||
         util::Version(wanted.specifier.substr(2)).major_minor() == torch_of_base_.major_minor();
}

void Environment::apply(const PythonCall& call) {
  if (call.installs() && call.has_unseen) unseen_from_ = std::min(unseen_from_, call.command->step);
  for (const NamedPackage& wanted : call.wanted) {
    if (call.verb == "uninstall") has_.erase(wanted.name);
    if (call.installs()) has_.insert(wanted.name);
    if (wanted.name == "torch" && !satisfies(wanted, call)) torch_of_base_ = {};
    if (call.installs() && brings_torch(wanted, call)) has_.insert("torch");
  }
}

bool Environment::brings_torch(const NamedPackage& wanted, const PythonCall& call) const {
  return !call.options.has({"--no-deps"}) && wanted.is_from_index() &&
         util::matches_any(subject_.knowledge.stacks.brings_torch, wanted.name);
}

}  // namespace gfxstack::lint
