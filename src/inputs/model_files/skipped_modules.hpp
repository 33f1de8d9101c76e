#pragma once

#include <string>
#include <vector>

#include "base/util/value.hpp"
#include "inputs/model_files/shape.hpp"

namespace gfxstack::model_files {

// The matrices that a quantised checkpoint keeps at full precision, by the lists in its quantization_config.
class SkippedModules {
 public:
  SkippedModules() = default;
  SkippedModules(const util::Value& quantization, const Shape& shape);

  bool has(std::size_t layer_index, const Layer& layer, const Matrix& matrix) const;
  // An entry or a key whose effect on the size is not known; empty if there is none.
  const std::string& not_understood() const { return not_understood_; }

 private:
  void add(const std::string& entry);

  std::vector<std::vector<bool>> by_layer_;  // for each layer, an element for each name that a matrix can have
  std::string not_understood_;
};

}  // namespace gfxstack::model_files
