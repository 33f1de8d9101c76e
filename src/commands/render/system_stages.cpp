#include "commands/render/system_stages.hpp"

#include "base/util/encoding.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/lock/base_image.hpp"
#include "commands/render/rocm_packages.hpp"
#include "commands/render/shell.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::render {
namespace {

void add_base(PlanWriter& writer) {
  const spec::Base& base = writer.choice.base;
  if (!base.image.empty()) {
    const std::string& digest = writer.pins.base_digest;
    return writer.add_stage("base", digest.empty() ? base.image : lock::pinned_name(base.image, digest),
                            "getting the base image", {});
  }
  const DebianBase& debian =
      writer.plan.debian_base.emplace(catalogue::debian_suite(base.debian_suite, writer.data), writer.builder.apt);
  writer.add_stage(
      "base", "scratch", "unpacking the base",
      {Unpack{debian.file_name()}, Env{{{"PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}}},
       Exec{"CMD", {"/bin/bash"}}});
}

// The file stays in the image, where its manager needs it.
std::string text_without_password(const util::Path& file, const PackageManager& manager) {
  const std::string name = file.string();
  if (name.ends_with(".repo") == manager.is_apt())
    throw util::Error(name + " is not a repository file of " + manager.name(),
                      "base.distribution can say what the base is");
  std::string text = util::with_plain_encoding(util::read_file(file), name);
  for (const std::string_view word : util::split(text, " \t\n=")) {
    if (util::contains(spec::origin_of(word), "@") || word == "password")
      throw util::Error(name + " contains credentials, which would stay in the image", "for apt, put them in ~/.netrc");
  }
  return text;
}

std::string add_own_repositories(PlanWriter& writer) {
  const PackageManager& manager = writer.manager;
  Instructions steps;
  Words keys;
  for (const util::Path& key : writer.spec.repository_keys) {
    const std::string name = key.filename();
    keys.push_back(manager.key_folder() + "/" + name);
    steps += Copy{writer.add_source("system.keys", key, "keys/" + name), keys.back()};
  }
  for (const util::Path& file : writer.spec.repositories) {
    const std::string name = file.filename();
    writer.plan.repositories += text_without_password(writer.spec.folder / file, manager);
    steps += Copy{writer.add_source("system.repositories", file, "repositories/" + name),
                  manager.repository_folder(name) + "/" + name};
  }
  // apt reads keys as another user.
  if (!keys.empty())
    steps += run((manager.is_apt() ? Command{"chmod", "644"} : Command{"rpm", "--import"}) + arguments(keys));
  if (steps.empty()) return "base";
  const bool needs_certificates = util::contains(writer.plan.repositories, "https://");
  writer.add_stage("repositories", "base", "adding the spec's repositories",
                   end_of_base(writer) + manager.install_missing({}, needs_certificates) + steps);
  return "repositories";
}

std::string add_amd_repository(PlanWriter& writer, const std::string& from) {
  const PackageManager& manager = writer.manager;
  const Words repository = amd_repository_arguments(writer);
  writer.add_stage("amd-key", from, "getting the key of AMD's repository",
                   manager.install_missing({"curl"}, true) + Scripts{{"with-network", "add-amd-repository"}} +
                       writer.run_with_network(Command{"add-amd-repository"} + arguments(repository)));

  Instructions steps = from == "base" ? end_of_base(writer) : Instructions();
  steps += manager.install_missing({}, repository[1].starts_with("https://"));
  steps += copy_output_of("amd-key");
  if (!manager.is_apt()) steps += run({"rpm", "--import", manager.key_folder() + "/amd-rocm.asc"});
  steps += Env{{{"ROCM_PATH", "/opt/rocm"}}, {"/opt/rocm/bin"}};
  writer.add_stage("amd-repository", from, "adding AMD's repository", steps);
  return "amd-repository";
}

}  // namespace

std::string add_foundation(PlanWriter& writer) {
  add_base(writer);
  const std::string own = add_own_repositories(writer);
  return writer.choice.rocm_from == spec::RocmSource::amd_packages ? add_amd_repository(writer, own) : own;
}

Instructions end_of_base(const PlanWriter& writer) {
  const std::string& image = writer.choice.base.image;
  return image.empty() ? Instructions() : Instructions{Label{{{std::string(image::kBaseLabel), image}}}};
}

Instructions lasting_packages(const PlanWriter& writer, const Words& more, const Words& removals) {
  Words packages = writer.spec.system_packages;
  for (const std::string& package : more) util::add_once(packages, package);
  const Command rocm = rocm_run_time_packages(writer);
  // AMD's packages are gigabytes, so they get a layer that a change of the others leaves alone.
  if (writer.choice.rocm_from == spec::RocmSource::amd_packages)
    return writer.manager.install(rocm, removals) + run({"ldconfig"}) +
           writer.manager.install(arguments(packages), removals);
  return writer.manager.install(rocm + arguments(packages), removals);
}

}  // namespace gfxstack::render
