#pragma once

// Resolves a spec's Python packages so that torch is a ROCm build, there is one Triton, and nothing is for CUDA only.

#include <functional>
#include <string>
#include <vector>

#include "commands/lock/choice.hpp"
#include "commands/lock/uv.hpp"
#include "domain/python/torch_family.hpp"

namespace gfxstack::lock {

using Notify = std::function<void(std::string_view)>;

// What a component's stage needs of Python.
struct BuildEnvironment {
  std::vector<spec::LockedPackage> packages;
  bool uses_torch_index = false;   // and then gets all that the image has from there
  std::vector<std::string> built;  // wheels of components
};

class PythonResolver {
 public:
  // `provided` is what the base, conda or a component brings. `earlier` versions are kept where they still fit.
  PythonResolver(const spec::Spec& spec, const Chosen& chosen, const data::DataFiles& data, Access& access,
                 std::vector<Provided> provided, std::vector<spec::LockedPackage> earlier, Notify notify);

  // What the image gets.
  std::vector<spec::LockedPackage> resolve_image();
  // Afterwards. torch's family is the image's, and so are the other versions where they fit.
  BuildEnvironment resolve_build(const std::vector<std::string>& requirements);

 private:
  using Packages = std::vector<Resolved>;

  UvRequest first_request() const;
  bool is_provided(const std::string& name) const;
  std::string wanted_release() const;
  void use_torch_index();
  std::vector<std::string> with_device_extras(std::vector<std::string> requirements, const Packages& packages) const;
  bool drop_unwanted(const Packages& packages);
  bool settle_family(const Packages& packages);
  Packages resolve_with_companions();
  void verify(const Packages& packages) const;

  // python_cuda.cpp
  void refuse_named_cuda_builds() const;
  void refuse_cuda_builds(const Packages& packages, const std::vector<std::string>& for_cuda) const;
  std::vector<spec::LockedPackage> finish(Packages packages, const std::vector<Provided>& provided);

  const spec::Spec& spec_;
  const spec::Python& asked_;
  const Chosen& chosen_;
  const spec::PythonChoice& choice_;
  const data::DataFiles& data_;
  catalogue::PythonStacks stacks_;
  python::TorchFamily torch_family_{data_};
  Access& access_;
  std::vector<Provided> provided_;
  std::vector<spec::LockedPackage> earlier_;
  Notify notify_;

  FamilyIndex family_;
  bool uses_torch_index_ = false;
  bool triton_is_settled_ = false;
  UvRequest request_;
  std::vector<spec::LockedPackage> image_;
};

}  // namespace gfxstack::lock
