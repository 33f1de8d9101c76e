#pragma once

#include "base/util/value.hpp"
#include "domain/data/data_files.hpp"

namespace gfxstack::model_files {

// The files of data/ that describe models.
struct Knowledge {
  explicit Knowledge(const data::DataFiles& data)
      : architectures(data.load("architectures.toml", std::identity())),
        towers(data.load("vision-towers.toml", std::identity())),
        module_names(data.load("module-names.toml", std::identity())) {}

  util::Value architectures;
  util::Value towers;
  util::Value module_names;
};

}  // namespace gfxstack::model_files
