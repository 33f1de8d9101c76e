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
  ByNumber rocr_release;
  std::string related_code_package;
  util::Version related_code_since;
  std::vector<std::string> related_code_targets;
};

}  // namespace gfxstack::catalogue
