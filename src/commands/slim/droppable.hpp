#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/slim/result.hpp"
#include "domain/data/data_files.hpp"

namespace gfxstack::slim {

// A table of data/droppable.toml, which explains the fields.
struct Droppable {
  std::string name;
  Kind kind = Kind::kernel_data;
  std::vector<std::string> folders;
  std::vector<std::string> files;

  bool has_folder(std::string_view path) const;
  bool has_file(std::string_view file_name) const;
};

std::vector<Droppable> droppable_files(const data::DataFiles& data);

}  // namespace gfxstack::slim
