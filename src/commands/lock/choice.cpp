#include "commands/lock/choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/lock/constraints.hpp"
#include "commands/lock/torch_choice.hpp"
#include "domain/catalogue/debian_suites.hpp"
#include "domain/catalogue/python_stacks.hpp"
#include "domain/catalogue/recipe_facts.hpp"
#include "domain/catalogue/releases.hpp"

namespace gfxstack::lock {
namespace {

using catalogue::Distribution;
using catalogue::Release;
using spec::RocmSource;

std::string default_base(const catalogue::Release* release, const data::DataFiles& data) {
  return data.load("defaults.toml", [&](const util::Value& document) {
    std::string image;
    for (const util::Value& base : document["base"].array()) {
      image = base["image"].string();
      if (release == nullptr || util::has(release->distributions, base["distribution"].string())) break;
    }
    if (image.empty()) throw util::Error("it lists no base");
    return image;
  });
}

std::string default_python(const data::DataFiles& data) {
  return data.load("defaults.toml", [](const util::Value& document) { return document["python"].string(); });
}

class Chooser {
 public:
  Chooser(const spec::Spec& spec, const data::DataFiles& data, const std::optional<BaseFacts>& base,
          const Preferences& preferences)
      : spec_(spec),
        data_(data),
        base_(base),
        preferences_(preferences),
        images_(data),
        releases_(catalogue::releases(data, spec.rocm_version)),
        choice_(chosen_.choice) {}

  Chosen run() {
    choice_.base = spec_.base;
    if (spec_.rocm_from.value_or(RocmSource::base) == RocmSource::base)
      base_rocm_ =
          base_ && !base_->rocm_version.empty() ? base_->rocm_version : images_.rocm_release_of(spec_.base.image);
    if (spec_.python) choose_torch();
    choose_route();
    choose_release();
    if (choice_.base.empty()) choose_base();
    identify_base();
    if (choice_.rocm_from == RocmSource::amd_packages) require_amd_packages();
    if (choice_.rocm_from == RocmSource::distribution && !spec_.components.empty()) require_capable_suite();
    require_buildable_components();
    if (spec_.python) choose_python();
    refuse_idle_keys(spec_, choice_, data_);
    return chosen_;
  }

 private:
  bool extends_base() const { return base_ && base_->environment; }

  void choose_torch() {
    const spec::Python& asked = *spec_.python;
    spec::PythonChoice& python = choice_.python.emplace();
    if (std::ranges::count(spec_.components, "torch", &spec::Component::wheel_name) > 0) {
      if (asked.torch_from) throw util::Error("python.torch_from has no effect, since a component builds torch");
      python.torch_from = spec::TorchSource::component;
      // ROCm's own wheels still come from there.
      if (spec_.rocm_from != RocmSource::amd_wheels) {
        python.torch_index = asked.torch_index;
        return;
      }
    }
    const bool base_has_torch = base_ ? extends_base() && base_->environment->has_rocm_torch
                                      : util::has(images_.base(spec_.base.image).has, "torch");
    if (python.torch_from != spec::TorchSource::component)
      python.torch_from =
          asked.torch_from.value_or(base_has_torch ? spec::TorchSource::base : spec::TorchSource::index);
    if (python.torch_from == spec::TorchSource::base) {
      const bool is_known = base_ || spec_.base.image.empty() || plain_distribution(spec_.base, data_);
      if (is_known && !base_has_torch)
        throw util::Error("python.torch_from is \"base\", but the base has no ROCm build of torch" +
                              (asked.prefix.empty() ? "" : " in " + asked.prefix),
                          "leave the key out, or set python.prefix to the environment that has one");
      python.torch_index = asked.torch_index;
      if (!asked.torch_from) chosen_.reasons.emplace_back("torch is the base's, and is not installed again");
      return;
    }
    torch_ = choose_torch_index(spec_, base_rocm_, preferences_, data_);
    const bool has_torch = brings_torch(spec_, data_);
    const bool is_needed = has_torch || spec_.rocm_from == RocmSource::amd_wheels;
    // A base that has not been read may yet have a torch of its own.
    const bool is_last_word = base_ || spec_.base.image.empty() || plain_distribution(spec_.base, data_);
    if (torch_.conflict && is_needed && is_last_word) throw util::Error(*torch_.conflict);
    chosen_.no_torch = torch_.conflict;
    python.torch_row = torch_.row ? torch_.row->name : "";
    python.torch_index = torch_.url;
    python.torch_range = torch_.range;
    if (!is_needed) torch_ = {};
    const std::string what = has_torch ? "torch" + torch_.range : "ROCm's wheels";
    if (!torch_.url.empty() && asked.torch_index.empty())
      chosen_.reasons.push_back(fmt::format("{} from {}: {}", what, torch_.url, torch_.reason));
    if (!torch_.warning.empty()) chosen_.warnings.push_back(torch_.warning);
  }

  bool needs_system_rocm() const { return !torch_.row || !spec_.components.empty() || spec_.rocm_packages; }

  bool is_locked_to_amds_image() const {
    const std::optional<spec::Choice>& locked = preferences_.locked;
    return locked && locked->rocm_from == RocmSource::base && std::ranges::any_of(releases_, [&](const Release& each) {
             return !each.image.empty() && each.image_for(locked->rocm_version) == locked->base.image;
           });
  }

  void choose_route() {
    const bool base_lacks_rocm =
        spec_.base.image.empty() || (plain_distribution(spec_.base, data_) && base_rocm_.empty());
    if (spec_.rocm_from) {
      choice_.rocm_from = *spec_.rocm_from;
    } else if (torch_.row && torch_.row->has_rocm_wheels() && base_lacks_rocm && !spec_.rocm_packages) {
      choice_.rocm_from = RocmSource::amd_wheels;
      chosen_.reasons.push_back("ROCm " + torch_.row->rocm + " as wheels: that torch requires them");
    } else if (spec_.base.empty() && !is_locked_to_amds_image() && needs_system_rocm()) {
      choice_.rocm_from = RocmSource::amd_packages;
    } else {
      choice_.rocm_from = spec_.base.debian_suite.empty() ? RocmSource::base : RocmSource::distribution;
    }
  }

  void choose_release() {
    choice_.rocm_version = spec_.rocm_version.empty() ? base_rocm_ : spec_.rocm_version;
    if (choice_.rocm_from == RocmSource::amd_wheels) {
      if (spec_.rocm_version.empty()) choice_.rocm_version = torch_.row ? torch_.row->rocm : "";
      return;
    }
    if (!base_rocm_.empty() &&
        util::Version(base_rocm_).major_minor() != util::Version(choice_.rocm_version).major_minor())
      throw util::Error(fmt::format("rocm.version is {}, but the base has ROCm {}", spec_.rocm_version, base_rocm_),
                        "leave out rocm.version or base.image, or set rocm.from = \"amd-packages\"");
    const bool picks_image =
        choice_.rocm_from == RocmSource::base && spec_.base.empty() && (spec_.rocm_from || is_locked_to_amds_image());
    if (choice_.rocm_from != RocmSource::amd_packages && !picks_image) return;

    const std::vector<Constraint> constraints = release_wishes();
    const std::vector<std::size_t> fitting = candidates_meeting(constraints, releases_.size());
    if (fitting.empty()) {
      std::vector<std::string> names;
      names.reserve(releases_.size());
      for (const Release& release : releases_) names.push_back(release.name);
      throw conflict_among(constraints, names, "release of ROCm",
                           "bring a ROCm of your own with base.image and rocm.from = \"base\"");
    }
    const auto find = [&](const std::string& series) {
      return std::ranges::find(fitting, series, [&](std::size_t i) { return releases_[i].name; });
    };
    const std::string locked_version = preferences_.locked ? preferences_.locked->rocm_version : "";
    const auto of_torch = find(torch_.row ? torch_.row->rocm : "");
    const auto locked = find(util::Version(locked_version).major_minor());
    release_ = &releases_[of_torch != fitting.end() ? *of_torch : locked != fitting.end() ? *locked : fitting[0]];
    const bool is_kept = locked != fitting.end() && release_ == &releases_[*locked];
    if (std::ranges::count(spec_.rocm_version, '.') < 2)
      choice_.rocm_version =
          is_kept && std::ranges::count(locked_version, '.') == 2 ? locked_version : release_->latest;
    if (util::Version(release_->name) > util::Version(releases_[0].name))
      chosen_.warnings.push_back(
          fmt::format("this version of gfxstack knows ROCm up to {0}, and takes {1} to be like {0}", releases_[0].name,
                      release_->name));
    if (picks_image && release_->image.empty()) choice_.rocm_from = RocmSource::amd_packages;
    if (spec_.rocm_version.empty()) {
      chosen_.reasons.push_back(fmt::format("ROCm {}: {}", choice_.rocm_version,
                                            of_torch != fitting.end() ? "torch is built for that series"
                                            : is_kept
                                                ? "the lock has it, and `gfxstack lock --upgrade rocm` chooses again"
                                                : "it is the newest stable release that serves every GPU"));
    }
  }

  std::vector<Constraint> release_wishes() const {
    std::vector<Constraint> constraints;
    constraints.reserve(spec_.gpus.size());
    for (const gpu::Gpu& gpu : spec_.gpus)
      constraints.push_back(
          {gpu.label(), "", [&](std::size_t i) { return util::has(releases_[i].gpus, gpu.target.processor); }});
    if (!spec_.rocm_version.empty()) {
      constraints.push_back(
          {"rocm.version " + spec_.rocm_version, "leave out rocm.version, or change it",
           [&](std::size_t i) { return releases_[i].name == util::Version(spec_.rocm_version).major_minor(); }});
    }
    return constraints;
  }

  void choose_base() {
    if (choice_.rocm_from == RocmSource::distribution) {
      const std::vector<catalogue::DebianSuite> suites = catalogue::debian_suites(data_);
      const auto asked =
          std::ranges::find(suites, util::Version(spec_.rocm_version).major_minor(), &catalogue::DebianSuite::rocm);
      const catalogue::DebianSuite* locked =
          preferences_.locked ? util::find_named(suites, preferences_.locked->base.debian_suite) : nullptr;
      const catalogue::DebianSuite& suite = asked != suites.end() ? *asked
                                            : locked != nullptr && locked->processors.empty()
                                                ? *locked
                                                : catalogue::first_suite_for(spec_.gpus, least_rocm(), suites);
      choice_.base.debian_suite = suite.name;
      chosen_.reasons.push_back(fmt::format("the base is Debian {}, which has ROCm {}", suite.name, suite.rocm));
    } else if (choice_.rocm_from == RocmSource::base && release_ == nullptr) {
      choice_.base.image = default_base(nullptr, data_);
      chosen_.reasons.push_back("the base is " + choice_.base.image + ": torch brings its own ROCm");
    } else if (choice_.rocm_from == RocmSource::base) {
      choice_.base.image = release_->image_for(choice_.rocm_version);
      chosen_.reasons.push_back("the base is " + choice_.base.image + ": AMD's image of that release");
    } else {
      choice_.base.image = default_base(release_, data_);
      chosen_.reasons.push_back("the base is " + choice_.base.image + ": AMD supports that release on it");
    }
  }

  void identify_base() {
    const std::vector<Distribution> known = catalogue::distributions(data_);
    if (!spec_.distribution.empty() && util::find_named(known, spec_.distribution) == nullptr) {
      std::vector<std::string> names;
      names.reserve(known.size());
      for (const Distribution& each : known) names.push_back(each.name);
      throw util::Error("base.distribution cannot be '" + spec_.distribution + "'",
                        "expected " + util::join_words(names, "or"));
    }
    std::string name = spec_.distribution.empty() && base_ ? base_->distribution : spec_.distribution;
    for (const Distribution& each : known)
      if (name.empty() && util::contains(spec_.base.image, "_" + each.name)) name = each.name;
    const Distribution* row = util::find_named(known, name);
    distribution_ =
        row != nullptr ? *row : plain_distribution(choice_.base, data_).value_or(Distribution{.name = name});
    choice_.distribution = distribution_.name;
    choice_.manager = base_ && !base_->manager.empty() ? base_->manager : distribution_.manager;
    choice_.glibc = base_ && !base_->glibc.empty() ? base_->glibc : distribution_.glibc;
  }

  void require_amd_packages() {
    if (!distribution_.amd.contains(release_->line.os)) {
      throw util::Error(fmt::format("AMD has no packages of ROCm {} for {}", choice_.rocm_version,
                                    distribution_.name.empty() ? "a base that is not known" : distribution_.name),
                        fmt::format("use a base of {}, and say which in base.distribution if need be",
                                    util::join_words(release_->distributions, "or")));
    }
    if (!util::has(release_->distributions, distribution_.name))
      chosen_.warnings.push_back(fmt::format("AMD does not list {} for ROCm {}", distribution_.name, release_->name));
  }

  void require_capable_suite() const {
    const std::vector<catalogue::DebianSuite> suites = catalogue::debian_suites(data_);
    const catalogue::DebianSuite* suite = util::find_named(suites, choice_.base.debian_suite);
    for (const gpu::Gpu& gpu : spec_.gpus) {
      if (suite == nullptr || suite->processors.empty() || util::has(suite->processors, gpu.target.processor)) continue;
      throw util::Error(fmt::format("the ROCm of Debian {} does not know {}", suite->name, gpu.label()),
                        fmt::format("set base.debian = \"{}\", which has ROCm {}\nor set rocm.from = \"amd-packages\"\n"
                                    "or leave out [base] and [rocm], so that they are chosen",
                                    suites.back().name, suites.back().rocm));
    }
  }

  std::string least_rocm() const {
    std::string least;
    for (const spec::Component& component : spec_.components)
      if (util::Version(component.known.least_rocm) > util::Version(least)) least = component.known.least_rocm;
    return least;
  }

  void require_buildable_components() const {
    const std::vector<catalogue::DebianSuite> suites = catalogue::debian_suites(data_);
    const bool is_debians = choice_.rocm_from == RocmSource::distribution;
    const std::string rocm =
        is_debians ? catalogue::debian_suite(choice_.base.debian_suite, data_).rocm : choice_.rocm_version;
    for (const spec::Component& component : spec_.components) {
      if (!rocm.empty() && util::Version(rocm) < util::Version(component.known.least_rocm))
        throw util::Error(fmt::format("{} needs ROCm {} or later, and the image would have {}", component.name,
                                      component.known.least_rocm, rocm),
                          is_debians ? fmt::format("set base.debian = \"{}\", which has ROCm {}", suites.back().name,
                                                   suites.back().rocm)
                                     : "choose a later release in rocm.version or base.image");
      if (component.known.takes_one_gpu && component.gpus.size() > 1)
        throw util::Error(component.name + " can be built for only one GPU at a time",
                          "name one GPU, or pass --each-gpu to `gfxstack build`");
    }
  }

  void choose_python() {
    const spec::Python& asked = *spec_.python;
    spec::PythonChoice& python = *choice_.python;
    python.version = asked.version;
    python.prefix = asked.prefix;
    if (extends_base() || python.torch_from == spec::TorchSource::base) {
      extend_base_environment(python);
    } else if (!spec_.conda && (distribution_.pythons.empty() || asked.version.empty() ||
                                util::has(distribution_.pythons, asked.version))) {
      if (asked.version.empty() && !distribution_.pythons.empty()) python.version = distribution_.pythons[0];
    } else {
      python.interpreter = spec::Interpreter::conda;
      if (asked.version.empty()) python.version = default_python(data_);
      if (!spec_.conda) {
        chosen_.reasons.push_back(fmt::format("Python {} from conda-forge: {} has only {}", asked.version,
                                              distribution_.name, util::join_words(distribution_.pythons, "and")));
      }
    }
    if (python.prefix.empty() && python.interpreter != spec::Interpreter::base)
      python.prefix = spec_.conda ? "/opt/conda" : "/opt/venv";
    for (const auto& [package, gpus, because] : catalogue::PythonStacks(data_).left_out) {
      const auto gpu = std::ranges::find_if(
          spec_.gpus, [&, &list = gpus](const gpu::Gpu& each) { return util::has(list, each.target.processor); });
      if (gpu == spec_.gpus.end() || std::ranges::count(spec_.components, package, &spec::Component::wheel_name) > 0)
        continue;
      python.left_out.push_back(package);
      chosen_.reasons.push_back(fmt::format("no {}, for {}: {}", package, gpu->label(), because));
    }
  }

  void extend_base_environment(spec::PythonChoice& python) const {
    python.interpreter = spec::Interpreter::base;
    if (spec_.conda)
      throw util::Error("[conda] makes a new environment, but the base's own is to be extended",
                        "set python.prefix to a new folder, or leave out [conda]");
    if (!extends_base()) return;
    const BaseEnvironment& environment = *base_->environment;
    if (!python.version.empty() && python.version != environment.version) {
      throw util::Error(fmt::format("python.version is {}, but the base's environment in {} has {}", python.version,
                                    environment.prefix, environment.version),
                        "leave out python.version, or set python.prefix to a new folder");
    }
    python.version = environment.version;
    python.prefix = environment.prefix;
  }

  const spec::Spec& spec_;
  const data::DataFiles& data_;
  const std::optional<BaseFacts>& base_;
  const Preferences& preferences_;
  catalogue::RecipeFacts images_;
  std::vector<Release> releases_;
  Chosen chosen_;
  spec::Choice& choice_;
  std::string base_rocm_;
  TorchChoice torch_;                 // if torch is known to be needed
  const Release* release_ = nullptr;  // if one of AMD's is installed or is the base
  Distribution distribution_;
};

}  // namespace

Chosen choose(const spec::Spec& spec, const data::DataFiles& data, const std::optional<BaseFacts>& base,
              const Preferences& preferences) {
  return Chooser(spec, data, base, preferences).run();
}

std::optional<Distribution> plain_distribution(const spec::Base& base, const data::DataFiles& data) {
  for (const Distribution& each : catalogue::distributions(data)) {
    if (base.image.empty() ? each.codename == base.debian_suite && each.name.starts_with("debian")
                           : util::matches_any(each.images, catalogue::without_registry(base.image)))
      return each;
  }
  return std::nullopt;
}

void refuse_idle_keys(const spec::Spec& spec, const spec::Choice& choice, const data::DataFiles& data) {
  const bool has_own_torch = choice.python && choice.python->torch_from != spec::TorchSource::index;
  const bool is_from_amd = choice.rocm_from == RocmSource::amd_packages || choice.rocm_from == RocmSource::amd_wheels;
  if (!spec.rocm_mirror.empty() && !is_from_amd && !choice.python)
    throw util::Error("rocm.mirror has no effect, since nothing comes from AMD's servers",
                      "leave it out, or set rocm.from = \"amd-packages\"");
  if (has_own_torch && spec.python->torch_range && !spec.python->torch_range->empty())
    throw util::Error("python.torch_range has no effect, since torch does not come from an index",
                      "leave it out, or set python.torch_from = \"index\"");

  // Where only wheels bring ROCm, the version chooses among them.
  const bool has_only_wheels = spec.python && spec.components.empty() && !spec.rocm_from && !spec.rocm_packages;
  const bool is_distributions = choice.rocm_from == RocmSource::distribution || !choice.base.debian_suite.empty();
  if (spec.rocm_version.empty() || is_from_amd || !is_distributions || has_only_wheels) return;
  const std::string series =
      plain_distribution(choice.base, data)
          .value_or(Distribution{.rocm = catalogue::debian_suite(choice.base.debian_suite, data).rocm})
          .rocm;
  if (series == util::Version(spec.rocm_version).major_minor()) return;
  const std::string base = choice.base.image.empty() ? "Debian " + choice.base.debian_suite : choice.base.image;
  throw util::Error(
      fmt::format("rocm.version is {}, but {} {}", spec.rocm_version, base,
                  series.empty() ? "installs whichever ROCm its repositories have" : "has ROCm " + series),
      "set rocm.from = \"amd-packages\" for that release\nor leave out rocm.version; NAME=VERSION in rocm.packages "
      "pins a package");
}

}  // namespace gfxstack::lock
