#include "commands/lint/torch_sources.hpp"

#include <algorithm>
#include "base/util/text.hpp"

namespace gfxstack::lint {
namespace {

std::string destination_of(const PythonCall& call) {
  const std::string given = call.options.value({"--prefix", "--target", "-t", "--root"});
  return given.empty() || !is_known(given) ? "" : dockerfile::path_in(call.command->folder, given);
}

}  // namespace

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
    : subject_(subject),
      has_(subject.base.has.begin(), subject.base.has.end()),
      torch_of_base_(subject.torch_of_base()) {
  if (!subject.trace.base.is_bare && has_.empty()) unseen_from_ = 0;
  for (const Command& command : subject.trace.commands) {
    const bool is_script = is_one_of(command.program, {"bash", "sh"}) || command.program.ends_with(".sh");
    // An inline script is followed. Any other is taken for torch's installer only if it says so.
    if (is_script && !mentions(command, "torch")) {
      if (script_ == nullptr && !Options(arguments_of(command), {}).has_letter("c")) script_ = &command;
    } else if (is_script || is_one_of(command.program, {"conda", "mamba", "micromamba", "poetry"}) ||
               mentions(command, "setup.py") || mentions(command, "python3-torch")) {
      unseen_from_ = std::min(unseen_from_, command.step);
    }
  }
  for (std::size_t step = 0; step < subject.trace.steps.size(); ++step)
    if (!subject.trace.steps[step].sources.empty()) unseen_from_ = std::min(unseen_from_, step);
}

bool Environment::satisfies(const NamedPackage& wanted, const PythonCall& call) const {
  const bool is_exact = wanted.specifier.starts_with("==");
  if (call.reinstalls() || (call.upgrades() && !is_exact) || !may_have(wanted.name, call)) return false;
  return !is_exact || wanted.name != "torch" || torch_of_base_.empty() ||
         util::Version(wanted.specifier.substr(2)).major_minor() == torch_of_base_.major_minor();
}

bool Environment::hides_torch(const PythonCall& call) const {
  if (staged_torch_.empty() || staged_torch_ != destination_of(call) ||
      is_one_of(staged_torch_, {"/usr", "/usr/local"}))
    return false;
  const auto names_it = [&](const char* name) {
    return util::contains(subject_.trace.variable(*call.command, name).value_or(""), staged_torch_);
  };
  return !names_it("PYTHONPATH") && !names_it("VIRTUAL_ENV") &&
         !is_within(call.command->words[0].text, staged_torch_) &&
         !std::ranges::any_of(subject_.files.made, [&](const Made& made) {
           return made.kind == Made::Kind::environment && made.path == staged_torch_;
         });
}

void Environment::apply(const PythonCall& call) {
  if (call.installs() && call.has_unseen) unseen_from_ = std::min(unseen_from_, call.command->step);
  for (const NamedPackage& wanted : call.wanted) {
    if (call.installs() && wanted.name == "torch") staged_torch_ = has("torch") ? "" : destination_of(call);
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
