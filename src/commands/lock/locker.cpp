#include "commands/lock/locker.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "commands/lock/components.hpp"
#include "commands/lock/conda.hpp"
#include "commands/lock/inputs.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::lock {
namespace {

using spec::Pins;

// What the base was found to be, as far as the pins tell.
std::optional<BaseFacts> facts_in(const spec::Spec& spec, const spec::Choice& choice) {
  if (spec.base.image.empty()) return std::nullopt;
  BaseFacts facts{.distribution = choice.distribution, .manager = choice.manager, .glibc = choice.glibc};
  if (choice.rocm_from == spec::RocmSource::base && spec.rocm_version.empty()) facts.rocm_version = choice.rocm_version;
  if (choice.python && choice.python->interpreter == spec::Interpreter::base)
    facts.environment = {choice.python->prefix, choice.python->version,
                         choice.python->torch_from == spec::TorchSource::base};
  return facts;
}

bool serves_other_gpus(const Pins& pins, const spec::Spec& spec, const data::DataFiles& data) {
  const bool has_device_wheels =
      std::ranges::any_of(pins.packages, [](const auto& package) { return util::contains(package.name, "-device-"); });
  return !has_device_wheels &&
         choose(spec, data, facts_in(spec, pins.choice), {.locked = pins.choice}).choice == pins.choice;
}

template <class Package>
std::vector<Package> kept(std::vector<Package> packages, const Upgrade& upgrade) {
  std::erase_if(packages, [&](const Package& package) { return upgrade.covers(package.name); });
  return packages;
}

}  // namespace

bool Upgrade::covers(const std::string& name) const {
  return everything || std::ranges::any_of(names, [&](const std::string& each) {
           return util::normal_name(each) == util::normal_name(name);
         });
}

std::string Locker::staleness(const spec::Spec& spec, const Pins& pins) const {
  if (pins.inputs != digest_of_inputs(spec) || pins.choice.python.has_value() != spec.python.has_value())
    return "the spec has changed";
  refuse_idle_keys(spec, pins.choice, data);
  if (spec.image.selftest && pins.choice.rocm_from == spec::RocmSource::amd_wheels && pins.build_packages.empty() &&
      util::find_named(pins.packages, "rocm-sdk-devel") == nullptr)
    return "it lacks the compiler that image.selftest needs";
  if (pins.gpus != sorted_targets(spec) && !serves_other_gpus(pins, spec, data))
    return "it is for " + util::join_words(pins.gpus, "and") + ", and these GPUs need other packages";
  if (!pins.base_id.empty() && bases.has_engines() && bases.local_id(pins.choice.base.image) != pins.base_id)
    return "the base " + pins.choice.base.image + " has changed since it was locked";
  return "";
}

// A package may accept only a torch that the newest index does not have. Older indexes are then tried, and if none will
// do, the first failure is the one to tell.
Pins Locker::lock(const spec::Spec& spec, const Pins* earlier, const Upgrade& upgrade) const {
  constexpr std::size_t kMostIndexes = 5;
  Preferences preferences;
  if (earlier != nullptr && !upgrade.covers("rocm")) preferences.locked = earlier->choice;
  std::optional<NoSolution> first_failure;
  while (true) {
    std::string index;
    try {
      return lock_with(spec, earlier == nullptr ? Pins() : *earlier, upgrade, preferences, index);
    } catch (const NoSolution& failure) {
      if (!first_failure) first_failure = failure;
      if (index.empty() || !util::contains(failure.help(), "torch") ||
          preferences.failed_indexes.size() == kMostIndexes)
        break;
      preferences.failed_indexes.push_back(index);
    } catch (const util::Error&) {
      if (!first_failure) throw;
      break;
    }
  }
  throw NoSolution(*first_failure);
}

Pins Locker::lock_with(const spec::Spec& spec, const Pins& before, const Upgrade& upgrade,
                       const Preferences& preferences, std::string& chosen_index) const {
  const bool reads_base = must_read_base(spec, data);
  // Whatever is impossible is refused before any server is asked.
  Chosen chosen = reads_base ? Chosen{.choice = {.base = spec.base}} : choose(spec, data, std::nullopt, preferences);

  BasePin base;
  if (const std::string& image = chosen.choice.base.image; !image.empty()) {
    const bool keeps_digest =
        image == before.choice.base.image && !before.base_digest.empty() && !upgrade.covers("base");
    base = keeps_digest ? BasePin{.digest = before.base_digest} : bases.pin(image);
    if (!base.id.empty() && !image.starts_with("localhost/"))
      notify("the base is this machine's own " + image + ", which is not its registry's, so the lock holds only here");
  }
  std::optional<BaseFacts> facts;
  if (reads_base) {
    notify("reading the base " + spec.base.image);
    facts = bases.read(spec.base.image, base, spec.python ? spec.python->prefix : "", data);
    // A torch from an index does not go over the base's, but into an environment of its own.
    if (spec.python && spec.python->prefix.empty() && spec.python->torch_from == spec::TorchSource::index)
      facts->environment.reset();
    chosen = choose(spec, data, facts, preferences);
  }
  if (spec.python && spec.python->torch_index.empty()) chosen_index = chosen.choice.python->torch_row;
  for (const std::string& reason : chosen.reasons) notify(reason);
  for (const std::string& warning : chosen.warnings) notify("warning: " + warning);

  Pins pins{.inputs = digest_of_inputs(spec),
            .gpus = sorted_targets(spec),
            .choice = chosen.choice,
            .base_digest = base.digest,
            .base_id = base.id};
  if (!spec.python && spec.components.empty()) return pins;
  Access access(spec, network);
  ComponentLocker components(spec, kept(before.components, upgrade), access);
  pins.components = components.locked();
  if (!spec.python) return pins;
  if (pins.choice.python->version.empty())
    throw util::Error("the base's Python version is not known", "set python.version, or base.distribution");

  std::vector<Provided> provided = facts && facts->environment ? facts->environment->packages : std::vector<Provided>();
  if (pins.choice.python->torch_from == spec::TorchSource::index && util::find_named(provided, "torch") != nullptr) {
    throw util::Error("the base's environment in " + pins.choice.python->prefix + " has a torch that is not to be used",
                      "set python.prefix to a new folder, so that no layer holds a torch that another hides");
  }
  if (pins.choice.python->interpreter == spec::Interpreter::conda) {
    CondaEnvironment conda =
        resolve_conda(spec.conda.value_or(spec::Conda()), pins.choice, kept(before.conda, upgrade), access);
    pins.conda = std::move(conda.packages);
    provided = std::move(conda.python_packages);
  }
  std::vector<spec::LockedPackage> preferred = before.packages;
  util::append(preferred, before.build_packages);
  for (const spec::LockedComponent& component : before.components) util::append(preferred, component.build_packages);
  for (const Provided& wheel : components.wheels()) {
    if (wheel.name == "torch" && pins.choice.python->torch_from != spec::TorchSource::component)
      throw util::Error("a component builds torch, which the spec does not say", "give it metadata.name = \"torch\"");
    std::erase_if(provided, [&](const Provided& other) { return other.name == wheel.name; });
    provided.push_back(wheel);
  }
  spec::Spec whole = spec;
  util::append(whole.python->packages, components.requirements_of_sources());
  PythonResolver resolver(whole, chosen, data, access, std::move(provided), kept(preferred, upgrade), notify);
  pins.packages = resolver.resolve_image();
  if (pins.choice.rocm_from == spec::RocmSource::amd_wheels && !spec.components.empty())
    pins.build_packages = resolver.resolve_build({"rocm[devel]"}).packages;
  components.resolve_builds(resolver);
  pins.components = components.locked();
  return pins;
}

std::vector<std::string> sorted_targets(const spec::Spec& spec) {
  std::vector<std::string> targets = gpu::target_ids(spec.gpus);
  std::ranges::sort(targets);
  return targets;
}

bool must_read_base(const spec::Spec& spec, const data::DataFiles& data) {
  if (spec.base.image.empty() || plain_distribution(spec.base, data)) return false;
  const bool installs = !spec.system_packages.empty() || !spec.repositories.empty() || !spec.components.empty() ||
                        spec.rocm_packages || spec.rocm_from.value_or(spec::RocmSource::base) != spec::RocmSource::base;
  const bool surely_has_apt =
      util::matches_any({"*ubuntu*", "*debian*"}, spec.base.image) && spec.rocm_from != spec::RocmSource::amd_packages;
  return spec.python || (installs && spec.distribution.empty() && !surely_has_apt);
}

bool has_something_to_pin(const spec::Spec& spec) {
  return spec.python || spec.base.debian_suite.empty() ||
         std::ranges::any_of(spec.components,
                             [](const spec::Component& each) { return !each.git.empty() || !each.url.empty(); });
}

std::vector<std::string> names_in(const Pins& pins) {
  std::vector<std::string> names{"rocm"};
  if (!pins.choice.base.image.empty()) names.emplace_back("base");
  for (const auto& package : pins.packages) names.push_back(package.name);
  for (const auto& package : pins.build_packages) names.push_back(package.name);
  for (const auto& package : pins.conda) names.push_back(util::normal_name(package.name));
  for (const auto& component : pins.components) {
    names.push_back(util::normal_name(component.name));
    for (const auto& package : component.build_packages) names.push_back(package.name);
  }
  return names;
}

}  // namespace gfxstack::lock
