#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/util/version.hpp"
#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// data/hip-runtime.toml, which explains the fields.
struct HipHistory {
  explicit HipHistory(const data::DataFiles& data);

  using ByNumber = std::map<unsigned, util::Version>;

  ByNumber code_object_since;
  ByNumber compressed_bundle_since;
  util::Version generic_since;
  util::Version spirv_since;
  util::Version compressed_spirv_since;
  util::Version independent_bundles_since;
  util::Version numbered_overrides_since;
  util::Version kpack_fallthrough_since;
  std::map<std::string, std::string> release_of_hip;
  ByNumber rocr_release;
  std::string related_code_package;
  util::Version related_code_since;
  std::vector<std::string> related_code_targets;

  // Returns the ROCm release of a version of HIP, such as "10.1" for "7.16". Up to 7.14 the two are the same.
  std::string release_of(const std::string& hip) const {
    return release_of_hip.contains(hip) ? release_of_hip.at(hip) : hip;
  }
};

}  // namespace gfxstack::catalogue
