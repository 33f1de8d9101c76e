#include "commands/build/component_check.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "commands/check/manual.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/subject.hpp"
#include "domain/catalogue/known_bad.hpp"
#include "domain/python/requirement.hpp"
#include "domain/python/torch_family.hpp"
#include "inputs/inventory/inventory.hpp"

namespace gfxstack::build {
namespace {

using python::Requirement;

std::optional<std::string> locked_version(const spec::Pins& pins, const std::string& name) {
  if (const spec::LockedPackage* package = util::find_named(pins.packages, name)) return package->version;
  const auto built = std::ranges::find(pins.components, name, &spec::LockedComponent::wheel);
  return built == pins.components.end() ? std::nullopt : std::optional(built->version);
}

// Absent on purpose, or perhaps in an environment that the lock does not list.
bool may_be_unlocked(const std::string& name, const spec::Spec& spec, const spec::Pins& pins,
                     const data::DataFiles& data) {
  const spec::PythonChoice& python = *pins.choice.python;
  return python.interpreter != spec::Interpreter::distribution || name == "triton" ||
         util::has(python.left_out, name) || python::TorchFamily(data).is_cuda_only(name) ||
         std::ranges::any_of(spec.python->exclude,
                             [&](const std::string& each) { return util::glob_match(util::normal_name(each), name); });
}

std::vector<std::string> faults_of(const inventory::Package& wheel, const spec::LockedComponent& expected,
                                   const spec::Spec& spec, const spec::Pins& pins, const data::DataFiles& data) {
  std::vector<std::string> faults;
  const auto public_part = [](const std::string& version) { return util::lower(version.substr(0, version.find('+'))); };
  if (public_part(wheel.id.version) != public_part(expected.version))
    faults.push_back(fmt::format("it is {}, but {} was resolved", wheel.title(), expected.version));
  for (const std::string& text : wheel.requirements()) {
    const Requirement requirement = Requirement::parse(text);
    const auto is_overridden = [&](const std::string& line) {
      return Requirement::parse(line).name == requirement.name;
    };
    if (!requirement.surely_applies(pins.choice.python->version) ||
        std::ranges::any_of(spec.python->overrides, is_overridden))
      continue;
    const std::optional<std::string> version = locked_version(pins, requirement.name);
    // A pin on what was built beside it may name the local part, which the lock does not know.
    const Requirement wanted = requirement.without_local();
    if (version ? !wanted.allows(*version) : !may_be_unlocked(requirement.name, spec, pins, data))
      faults.push_back(
          fmt::format("it requires {}, but the image has {}", requirement.text(), version.value_or("none")));
  }
  return faults;
}

void verify_wheel(const spec::LockedComponent& expected, const spec::Spec& spec, const spec::Pins& pins,
                  const check::Subject& subject, report::CheckReport& report) {
  const inventory::Package* wheel = nullptr;
  std::vector<std::string> others;
  for (const inventory::Package& package : subject.inventory.packages()) {
    if (!package.is_python() || !package.site()->name.ends_with("-packages")) continue;
    if (util::normal_name(package.id.name) == expected.wheel) wheel = &package;
    others.push_back(package.id.name);
  }
  const std::vector<std::string> faults =
      wheel != nullptr
          ? faults_of(*wheel, expected, spec, pins, subject.request.data)
          : std::vector{fmt::format("it is {}, not {}", others.empty() ? "absent" : util::join_words(others, "and"),
                                    expected.wheel)};
  if (faults.empty()) return;
  report.findings.push_back({.rule = std::string(check::kUnexpectedWheel.id),
                             .message = fmt::format("the wheel of component {} is not what was locked: {}",
                                                    expected.name, util::join(faults, "; ")),
                             .help = std::string(check::kUnexpectedWheel.remedy),
                             .package = expected.name});
}

}  // namespace

report::CheckReport check_component(const spec::Spec& spec, const spec::Pins& pins, const std::string& name,
                                    check::Request request) {
  const spec::Component& component = *util::find_named(spec.components, name);
  request.gpus = component.gpus;
  report::CheckReport report;
  check::examine(request, [&](const check::Subject& subject) {
    report = check::judge(subject);
    std::erase_if(report.findings,
                  [](const report::Finding& each) { return !check::properties_of(each).judges_components; });
    const spec::LockedComponent* pin = util::find_named(pins.components, name);
    if (pin != nullptr && !pin->wheel.empty()) verify_wheel(*pin, spec, pins, subject, report);
  });
  report.name = "component " + name;
  if (report.binaries.empty() && !component.known.target_variable.empty()) {
    report.findings.push_back({.rule = std::string(check::no_gpu_code.id),
                               .severity = report::Severity::warning,
                               .message = "the component " + name + " should have GPU code, but has none",
                               .help = "its build may have fallen back to the CPU; look at its log",
                               .package = name});
  }
  return report;
}

std::string traps_of(const spec::Component& component, const data::DataFiles& data) {
  std::string text;
  for (const catalogue::KnownBad& entry : catalogue::known_bad(data))
    if (util::has(component.known.traps, entry.name) && !entry.has_condition)
      text += fmt::format("\nknown of {}: {}; {}", component.name, entry.effect, entry.remedy);
  return text;
}

}  // namespace gfxstack::build
