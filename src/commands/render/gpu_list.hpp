#pragma once

#include <string>
#include <vector>

#include "commands/render/instructions.hpp"
#include "domain/catalogue/build_variables.hpp"
#include "domain/gpu/table.hpp"

namespace gfxstack::render {

// The spec's GPUs, in each form that a build reads.
class GpuList {
 public:
  GpuList(const std::vector<gpu::Gpu>& gpus, std::vector<catalogue::BuildVariable> variables);

  Pairs environment() const;

  // Shell lines for the variables that Makefiles separate otherwise.
  std::vector<std::string> make_exports() const;
  std::vector<std::string> cmake_arguments() const;
  // For a project's own variable.
  std::string value_of(const std::string& variable, const std::string& separator) const;

 private:
  std::vector<gpu::Target> targets_;
  std::vector<catalogue::BuildVariable> variables_;
};

}  // namespace gfxstack::render
