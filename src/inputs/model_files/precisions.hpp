#pragma once

#include <map>
#include <set>

#include "inputs/model_files/module_names.hpp"

namespace gfxstack::model_files {

// How many bytes each weight takes in each matrix of a checkpoint.
class Precisions {
 public:
  // The bytes for each weight of the modules that no list names.
  struct Usual {
    double plain = 2;  // for all that is not a layer's matrix
    double matrices = 2;
    double experts = 2;
  };

  explicit Precisions(Usual usual) : Precisions({}, 0, usual) {}
  Precisions(ModuleNames names, std::size_t layers, Usual usual);

  // Gives another precision to the modules that an entry of a quantization_config names. An entry is a name, a
  // pattern with stars, or a regular expression after "re:".
  void set(const std::string& entry, double bytes_each);
  void set_not_understood(std::string key) { not_understood_ = std::move(key); }

  double of(std::size_t layer, const Matrix& matrix) const;
  double of_head() const { return head_; }
  double plain() const { return usual_.plain; }
  // Returns an entry or a key whose effect on the size is not known, or nothing if there is none.
  const std::string& not_understood() const { return not_understood_; }

 private:
  ModuleNames names_;
  Usual usual_;
  double head_;
  std::vector<std::map<std::pair<Part, std::string>, double>> by_layer_;  // by a matrix's part and role
  std::set<std::pair<std::string, double>> seen_;
  std::size_t comparisons_ = 0;
  std::string not_understood_;
};

}  // namespace gfxstack::model_files
