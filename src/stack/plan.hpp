#pragma once

// A spec as a Containerfile and the files that it reads. The stages:
//
//   base -+- toolchain -- builder -- build-NAME, one per component
//         `- runtime -- image, which copies what each of those installed

#include <optional>
#include <string>
#include <vector>

#include "gpu/data_files.hpp"
#include "spec/spec.hpp"
#include "stack/debian_base.hpp"

namespace gfxstack::stack {

struct Stage {
  std::string name;
  std::string activity;  // "building the component saxpy"
  std::string text;      // from its FROM on
};

struct SourceFolder {
  std::string component;
  util::Path on_disk;
  util::Path in_context;
};

struct Plan {
  std::string header;
  std::vector<Stage> stages;  // the base first, the image last
  std::vector<SourceFolder> sources;
  std::optional<DebianBase> debian_base;

  std::string containerfile() const;
};

// Reads nothing but `data`.
Plan make_plan(const spec::Spec& spec, const gpu::DataFiles& data, const AptSettings& apt);

}  // namespace gfxstack::stack
