#include "commands/render/rocm_packages.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "domain/catalogue/distributions.hpp"
#include "domain/catalogue/recipe_facts.hpp"
#include "domain/catalogue/releases.hpp"

namespace gfxstack::render {
namespace {

using spec::RocmSource;

// The package's name ends in a number that changes with the suite. A suite with no HIP must fail, not install nothing.
constexpr Shell kDebianHipRuntime(
    "$(apt-cache depends libamdhip64-dev | grep -o 'libamdhip64-[0-9]*$' || echo libamdhip64)");

catalogue::ReleaseLine line_of(const PlanWriter& writer) {
  const std::vector<catalogue::Release> releases = catalogue::releases(writer.data, writer.choice.rocm_version);
  const catalogue::Release* release =
      util::find_named(releases, util::Version(writer.choice.rocm_version).major_minor());
  if (release == nullptr) throw util::Error("releases.toml does not have ROCm " + writer.choice.rocm_version);
  return release->line;
}

std::string filled(std::string text, const PlanWriter& writer, const catalogue::ReleaseLine& line) {
  const util::Version version(writer.choice.rocm_version);
  const std::vector<catalogue::Distribution> distributions = catalogue::distributions(writer.data);
  const catalogue::Distribution* distribution = util::find_named(distributions, writer.choice.distribution);
  if (distribution == nullptr || !distribution->amd.contains(line.os))
    throw util::Error("distributions.toml has no name for " + writer.choice.distribution + " in AMD's repositories");
  text = util::replace_all(text, "@OS@", distribution->amd.at(line.os));
  text =
      util::replace_all(text, "@VERSION@", version.part(2) == 0 ? version.major_minor() : writer.choice.rocm_version);
  text = util::replace_all(text, "@SERIES@", version.major_minor());
  return util::replace_all(text, "@DEV@", writer.manager.is_apt() ? "dev" : "devel");
}

Words amd_packages(const PlanWriter& writer, Words catalogue::ReleaseLine::* kind) {
  const catalogue::ReleaseLine line = line_of(writer);
  Words packages;
  for (const std::string& pattern : line.*kind)
    for (const gpu::Gpu& gpu : writer.spec.gpus)
      util::add_once(packages, util::replace_all(filled(pattern, writer, line), "@GPU@", gpu.target.processor));
  return packages;
}

bool has_amd_base_without_libraries(const PlanWriter& writer) {
  const std::vector<catalogue::Release> releases = catalogue::releases(writer.data, writer.choice.rocm_version);
  const catalogue::Release* release =
      util::find_named(releases, util::Version(writer.choice.rocm_version).major_minor());
  return writer.choice.rocm_from == RocmSource::base && release != nullptr &&
         util::matches_any(release->line.images_without_libraries,
                           catalogue::without_registry(writer.choice.base.image));
}

}  // namespace

Words amd_repository_arguments(const PlanWriter& writer) {
  const catalogue::ReleaseLine line = line_of(writer);
  const catalogue::RepositoryPath& place = line.by_manager.at(writer.manager.name());
  const std::string& origin = writer.spec.rocm_mirror.empty() ? line.origin : writer.spec.rocm_mirror;
  Words arguments{writer.manager.name(), origin + line.key, filled(place.suite, writer, line), line.pin,
                  origin + filled(place.path, writer, line)};
  for (const std::string& path : place.companions) arguments.push_back(origin + filled(path, writer, line));
  return arguments;
}

Command rocm_run_time_packages(const PlanWriter& writer) {
  const spec::Spec& spec = writer.spec;
  if (spec.rocm_packages) return arguments(*spec.rocm_packages);
  if (writer.choice.rocm_from == RocmSource::amd_packages)
    return arguments(amd_packages(writer, &catalogue::ReleaseLine::run_time));
  // Wheels bring a ROCm of their own.
  const bool is_unused = spec.python && spec.components.empty() && !spec.rocm_from;
  if (writer.choice.rocm_from != RocmSource::distribution || is_unused) return {};
  return writer.manager.is_apt() ? Command{kDebianHipRuntime} : arguments(writer.packages_for({"hip-runtime"}));
}

Words rocm_library_packages(const PlanWriter& writer, const Words& libraries) {
  Words packages;
  for (const std::string& library : libraries) {
    if (writer.choice.rocm_from == RocmSource::distribution) {
      util::append(packages, writer.packages_for({library + "-headers"}));
    } else if (writer.choice.rocm_from == RocmSource::amd_packages || has_amd_base_without_libraries(writer)) {
      const auto kind = library == "all" ? &catalogue::ReleaseLine::libraries : &catalogue::ReleaseLine::library;
      for (const std::string& name : amd_packages(writer, kind))
        util::add_once(packages, util::replace_all(name, "@LIBRARY@", library));
    }
  }
  return packages;
}

Words rocm_compiler_packages(const PlanWriter& writer) {
  if (writer.choice.rocm_from == RocmSource::distribution) return writer.packages_for({"hip-compiler"});
  if (writer.choice.rocm_from == RocmSource::base) return {};
  Words packages = writer.packages_for({"cmake", "cxx-compiler", "make"});
  if (writer.choice.rocm_from == RocmSource::amd_packages)
    util::append(packages, amd_packages(writer, &catalogue::ReleaseLine::compiler));
  return packages;
}

}  // namespace gfxstack::render
