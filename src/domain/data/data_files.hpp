#pragma once

#include <string>
#include <string_view>

#include <memory>
#include "base/util/error.hpp"
#include "base/util/value.hpp"

namespace gfxstack::data {

// The files of data/, as built into the program. A file of the same name in `override_folder` replaces one.
class DataFiles {
 public:
  explicit DataFiles(std::string override_folder = {});

  std::string text(std::string_view name) const;

  // Returns what `convert` makes of the TOML document; its errors get the file's name. Each file is parsed once, when
  // it is first needed, and all copies of this object share the result.
  template <class Convert>
  auto load(std::string_view name, Convert convert) const {
    const util::Value& document = document_of(name);
    try {
      return convert(document);
    } catch (const util::Error& error) {
      throw error.within(name);
    }
  }

 private:
  struct Parsed;

  const util::Value& document_of(std::string_view name) const;

  std::string override_folder_;
  std::shared_ptr<Parsed> parsed_;
};

}  // namespace gfxstack::data
