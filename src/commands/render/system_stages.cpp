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

void add_base(Draft& draft) {
  const spec::Base& base = draft.choice.base;
  if (!base.image.empty()) {
    const std::string& digest = draft.pins.base_digest;
    return draft.add_stage("base", digest.empty() ? base.image : lock::pinned_name(base.image, digest),
                           "getting the base image", "");
  }
  const DebianBase& debian = draft.plan.debian_base.emplace(base.debian_suite, draft.builder.apt);
  draft.add_stage("base", "scratch", "unpacking the base",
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

std::string add_own_repositories(Draft& draft) {
  const PackageManager& manager = draft.manager;
  std::string text;
  Words keys;
  for (const util::Path& key : draft.spec.repository_keys) {
    const std::string name = key.filename();
    keys.push_back(manager.key_folder() + "/" + name);
    text += fmt::format("COPY {} {}\n", draft.add_source("system.keys", key, "keys/" + name), keys.back());
  }
  for (const util::Path& file : draft.spec.repositories) {
    const std::string name = file.filename();
    draft.plan.repositories += text_without_password(draft.spec.folder / file, manager);
    text += fmt::format("COPY {} {}/{}\n", draft.add_source("system.repositories", file, "repositories/" + name),
                        manager.repository_folder(name), name);
  }
  // apt reads keys as another user.
  if (!keys.empty()) text += (manager.is_apt() ? "RUN chmod 644 " : "RUN rpm --import ") + util::join(keys, " ") + "\n";
  if (text.empty()) return "base";
  const bool needs_certificates = util::contains(draft.plan.repositories, "https://");
  draft.add_stage("repositories", "base", "adding the spec's repositories",
                  end_of_base(draft) + manager.install_missing({}, needs_certificates) + text);
  return "repositories";
}

std::string add_amd_repository(Draft& draft, const std::string& from) {
  const PackageManager& manager = draft.manager;
  const Words arguments = amd_repository_arguments(draft);
  std::string command = "add-amd-repository " + manager.name();
  for (std::size_t i = 1; i < arguments.size(); ++i) command += " \\\n      " + util::shell_quote(arguments[i]);
  draft.add_stage("amd-key", from, "getting the key of AMD's repository",
                  manager.install_missing({"curl"}, true) +
                      run_write_scripts(draft.data, {"with-network", "add-amd-repository"}) +
                      draft.run_with_network(command));
  std::string text = from == "base" ? end_of_base(draft) : "";
  text += manager.install_missing({}, arguments[1].starts_with("https://"));
  text += "COPY --from=amd-key /out/files/ /\n";
  if (!manager.is_apt()) text += "RUN rpm --import " + manager.key_folder() + "/amd-rocm.asc\n";
  text += "ENV ROCM_PATH=/opt/rocm PATH=/opt/rocm/bin:$PATH\n";
  draft.add_stage("amd-repository", from, "adding AMD's repository", text);
  return "amd-repository";
}

}  // namespace

std::string add_foundation(Draft& draft) {
  add_base(draft);
  const std::string own = add_own_repositories(draft);
  return draft.choice.rocm_from == spec::RocmSource::amd_packages ? add_amd_repository(draft, own) : own;
}

std::string end_of_base(const Draft& draft) {
  const std::string& image = draft.choice.base.image;
  return image.empty() ? "" : fmt::format("{}\"{}\"\n", image::kEndOfBase, image);
}

std::string lasting_packages(const Draft& draft, const Words& more, const Words& removals) {
  Words packages = draft.spec.system_packages;
  for (const std::string& package : more) util::add_once(packages, package);
  Words rocm = rocm_run_time_packages(draft);
  // AMD's are gigabytes, and so get a layer that a change of the others leaves alone.
  if (draft.choice.rocm_from == spec::RocmSource::amd_packages)
    return draft.manager.install(rocm, removals) + "RUN ldconfig\n" + draft.manager.install(packages, removals);
  util::append(rocm, packages);
  return draft.manager.install(rocm, removals);
}

}  // namespace gfxstack::render
