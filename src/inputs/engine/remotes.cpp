#include "inputs/engine/remotes.hpp"

namespace gfxstack::engine {

RegistryName RegistryName::joined_by(const std::string& word) const {
  RegistryName joined = *this;
  if (!word.empty()) joined.tag = tag.empty() || tag == "latest" ? word : tag + "-" + word;
  return joined;
}

void Remotes::join_by(const std::string& word) {
  cache_word = word;
  if (push_to) push_to = push_to->joined_by(word);
}

}  // namespace gfxstack::engine
