#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::python {

// Says which packages belong to one build of torch, from data/torch-family.toml. All names must be in their normal
// form.
class TorchFamily {
 public:
  struct Companion {
    std::string name;
    std::optional<unsigned> major;  // empty if its version does not follow torch's
    unsigned offset = 0;
    std::optional<unsigned> last;
    bool is_optional = false;

    // Returns the series that goes with torch 2.N, such as "0.26" for torchvision and 2.11. It needs a `major`.
    std::string series_for(unsigned torch_minor) const;
  };

  explicit TorchFamily(const data::DataFiles& data);

  const std::vector<Companion>& companions() const { return companions_; }
  const std::vector<std::string>& tritons() const { return tritons_; }
  // Returns the names and patterns of all that is looked for on torch's index.
  const std::vector<std::string>& members() const { return members_; }
  const std::vector<std::string>& cuda_only_patterns() const { return cuda_only_; }

  bool is_companion(std::string_view name) const;
  bool is_triton(std::string_view name) const;
  bool is_member(std::string_view name) const;
  // Returns whether the package is a member that must never come from the general index.
  bool needs_rocm_index(std::string_view name) const;
  bool is_cuda_only(std::string_view name) const;
  // Returns whether the package works without the CUDA libraries that it requires.
  bool is_optionally_cuda(std::string_view name) const;
  // Returns how to get the ROCm build of a program whose build on the general index is for CUDA, or else an empty
  // string.
  std::string way_to_rocm_build(std::string_view name) const;

 private:
  std::vector<Companion> companions_;
  std::vector<std::string> tritons_;
  std::vector<std::string> members_{"torch"};
  std::vector<std::string> cuda_only_;
  std::vector<std::string> portable_;
  std::vector<std::string> optionally_cuda_;
  std::vector<std::pair<std::string, std::string>> cuda_builds_;
};

}  // namespace gfxstack::python
