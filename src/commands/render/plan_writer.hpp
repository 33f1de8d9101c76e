#pragma once

// A plan while its stages are being written, and what all their writers need.

#include "commands/render/package_manager.hpp"
#include "commands/render/plan.hpp"

namespace gfxstack::render {

// Where the context keeps what cannot have the place that it has beside the spec.
inline constexpr std::string_view kMovedSources = "gfxstack-sources";

struct PlanWriter {
  PlanWriter(const spec::Spec& asked, const lock::Pinned& pinned, const data::DataFiles& data_files,
             const Builder& who_builds);

  void add_stage(const std::string& name, const std::string& from, std::string activity, Instructions instructions);
  // Puts a file or folder of this machine into the context, and returns its place there. `name` is used if the place
  // cannot mirror `path`, which starts from the spec's folder.
  std::string add_source(std::string user, const util::Path& path, const std::string& name,
                         bool must_be_folder = false);
  // Returns the instruction that takes a stage's /out/files into the image, less what the patterns match.
  Copy copy_into_image(const std::string& stage, const Words& removals);
  // Returns a RUN of a command that may download. It has a cache that outlives the build, and the machine's
  // credentials, certificates and mirrors, which reach no layer. The stage needs the script with-network.
  Run run_with_network(const Command& command, const std::vector<Mount>& further_mounts = {}) const;
  // Returns the manager's names for needs of data/system-packages.toml.
  Words packages_for(const Words& needs) const;

  const spec::Spec& spec;
  const spec::Pins& pins;
  const spec::Choice& choice;
  const bool is_locked;
  const data::DataFiles& data;
  const Builder& builder;
  const PackageManager manager;
  // Patterns for what the distribution's packages and Python's must not leave in the image.
  Words package_removals;
  Words wheel_removals;
  Plan plan;
};

}  // namespace gfxstack::render
