#include "commands/render/system_stages.hpp"

#include <fmt/core.h>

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
                            "getting the base image", "");
  }
  const DebianBase& debian = writer.plan.debian_base.emplace(base.debian_suite, writer.builder.apt);
  writer.add_stage("base", "scratch", "unpacking the base",
                   fmt::format("ADD {} /\nENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n"
                               "CMD [\"/bin/bash\"]\n",
                               debian.file_name()));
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
      throw util::Error(name + " holds a login, which would stay in the image", "for apt, put it in ~/.netrc");
  }
  return text;
}

std::string add_own_repositories(PlanWriter& writer) {
  const PackageManager& manager = writer.manager;
  std::string text;
  Words keys;
  for (const util::Path& key : writer.spec.repository_keys) {
    const std::string name = key.filename();
    keys.push_back(manager.key_folder() + "/" + name);
    text += fmt::format("COPY {} {}\n", writer.add_source("system.keys", key, "keys/" + name), keys.back());
  }
  for (const util::Path& file : writer.spec.repositories) {
    const std::string name = file.filename();
    writer.plan.repositories += text_without_password(writer.spec.folder / file, manager);
    text += fmt::format("COPY {} {}/{}\n", writer.add_source("system.repositories", file, "repositories/" + name),
                        manager.repository_folder(name), name);
  }
  // apt reads keys as another user.
  if (!keys.empty()) text += (manager.is_apt() ? "RUN chmod 644 " : "RUN rpm --import ") + util::join(keys, " ") + "\n";
  if (text.empty()) return "base";
  const bool needs_certificates = util::contains(writer.plan.repositories, "https://");
  writer.add_stage("repositories", "base", "adding the spec's repositories",
                   end_of_base(writer) + manager.install_missing({}, needs_certificates) + text);
  return "repositories";
}

std::string add_amd_repository(PlanWriter& writer, const std::string& from) {
  const PackageManager& manager = writer.manager;
  const Words arguments = amd_repository_arguments(writer);
  std::string command = "add-amd-repository " + manager.name();
  for (std::size_t i = 1; i < arguments.size(); ++i) command += " \\\n      " + util::shell_quote(arguments[i]);
  writer.add_stage("amd-key", from, "getting the key of AMD's repository",
                   manager.install_missing({"curl"}, true) +
                       run_write_scripts(writer.data, {"with-network", "add-amd-repository"}) +
                       writer.run_with_network(command));
  std::string text = from == "base" ? end_of_base(writer) : "";
  text += manager.install_missing({}, arguments[1].starts_with("https://"));
  text += "COPY --from=amd-key /out/files/ /\n";
  if (!manager.is_apt()) text += "RUN rpm --import " + manager.key_folder() + "/amd-rocm.asc\n";
  text += "ENV ROCM_PATH=/opt/rocm PATH=/opt/rocm/bin:$PATH\n";
  writer.add_stage("amd-repository", from, "adding AMD's repository", text);
  return "amd-repository";
}

}  // namespace

std::string add_foundation(PlanWriter& writer) {
  add_base(writer);
  const std::string own = add_own_repositories(writer);
  return writer.choice.rocm_from == spec::RocmSource::amd_packages ? add_amd_repository(writer, own) : own;
}

std::string end_of_base(const PlanWriter& writer) {
  const std::string& image = writer.choice.base.image;
  return image.empty() ? "" : fmt::format("{}\"{}\"\n", image::kEndOfBase, image);
}

std::string lasting_packages(const PlanWriter& writer, const Words& more, const Words& removals) {
  Words packages = writer.spec.system_packages;
  for (const std::string& package : more) util::add_once(packages, package);
  Words rocm = rocm_run_time_packages(writer);
  // AMD's are gigabytes, and so get a layer that a change of the others leaves alone.
  if (writer.choice.rocm_from == spec::RocmSource::amd_packages)
    return writer.manager.install(rocm, removals) + "RUN ldconfig\n" + writer.manager.install(packages, removals);
  util::append(rocm, packages);
  return writer.manager.install(rocm, removals);
}

}  // namespace gfxstack::render
