#pragma once

#include <string>
#include <string_view>

#include "base/util/error.hpp"
#include "base/util/value.hpp"

namespace gfxstack::data {

// The files of data/, as built into the program. A file of the same name in `override_folder` replaces one.
class DataFiles {
 public:
  explicit DataFiles(std::string override_folder = {});

  std::string text(std::string_view name) const;

  // What `convert` makes of the TOML document; its errors get the file's name.
  template <class Convert>
  auto load(std::string_view name, Convert convert) const {
    const util::Value document = util::parse_toml(text(name), name);
    try {
      return convert(document);
    } catch (const util::Error& error) {
      throw error.within(name);
    }
  }

 private:
  std::string override_folder_;
};

}  // namespace gfxstack::data
