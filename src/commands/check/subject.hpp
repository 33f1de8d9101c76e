#pragma once

#include <string>
#include <vector>

#include "commands/check/check.hpp"
#include "commands/check/coverage.hpp"

namespace gfxstack::check {

// All that a rule may look at. Rules do no I/O.
struct Subject {
  using Where = std::vector<const inventory::Node*>;

  Subject(const inventory::Inventory& taken, const Knowledge& known, const Request& asked);

  // Gives the finding the paths of the files, and the package, layer and step of the first.
  void locate(report::Finding& finding, const Where& files) const;

  const inventory::Inventory& inventory;
  const Knowledge& knowledge;
  const Request& request;
  rootfs::System system;
  GpuStack stack;
  std::vector<gpu::Gpu> asked_gpus;  // by the user or the image's label
  bool gpus_were_asked;
  std::vector<std::string> provided;  // by the host: paths, and names of libraries
  CodeMap code;
  std::vector<GpuCoverage> gpus;  // those asked about, or else all that it has code for
  report::Size size;

  // Returns whether none of the code that counts is made for the GPU.
  bool has_nothing_for(const GpuCoverage& gpu) const;

  bool is_provided(std::string_view path_or_name) const;
  // By its torch, or if it has none by the whole artifact.
  bool is_for_rocm(const rootfs::Environment& environment) const;
  // Returns the ROCm release of the first ROCm torch, or else of the only run time. It is empty if it is not known.
  std::string rocm_in_use() const;
  // The verdict for a GPU that is the processor, or is made to say so.
  Support verdict_for(const gpu::Target& target) const;
};

// Reads what the request names, and lends it to `use`.
void examine(const Request& request, const std::function<void(const Subject&)>& use);

// Lends `use` the subject for an inventory that the caller has taken.
void examine(const Request& request, const inventory::Inventory& inventory,
             const std::function<void(const Subject&)>& use);

// Runs every rule.
report::CheckReport judge(const Subject& subject);

}  // namespace gfxstack::check
