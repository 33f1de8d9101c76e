#include "inputs/spec/gpus.hpp"

namespace gfxstack::spec {

std::vector<gpu::Gpu> read_gpus(const Field& list, const gpu::Table& table) {
  std::vector<std::string> names;
  for (const Field& item : list.required(R"(["mi250x", "gfx1030"])").items()) {
    names.push_back(item.line());
    try {
      table.resolve({names.back()});
    } catch (const util::Error& error) {
      item.refuse(error.what(), error.help());
    }
  }
  if (names.empty()) list.refuse_value("is empty", "name at least one GPU");
  return table.resolve(names);
}

}  // namespace gfxstack::spec
