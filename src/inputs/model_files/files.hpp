#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "base/util/source.hpp"

namespace gfxstack::model_files {

// A model's folder, here or on a hub. Threads may share one.
class Files {
 public:
  virtual ~Files() = default;
  // Null if there is no such file.
  virtual util::SourcePtr open(const std::string& name) const = 0;
  // Those of GGUF files, which have no fixed ones.
  virtual std::vector<std::string> gguf_names() const = 0;
};

std::unique_ptr<Files> local_files(const util::Path& folder);

}  // namespace gfxstack::model_files
