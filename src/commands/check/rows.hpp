#pragma once

// Groups files into the rows of the matrix.

#include "commands/check/code_map.hpp"

namespace gfxstack::check {

struct Member {
  const CodeFile* file = nullptr;  // null where it only stands for software that compiles or loads its kernels later
  const inventory::Node* node = nullptr;
  const catalogue::Library* library = nullptr;
  Role role;
  std::optional<DataPlace> data;
};

inline binary::FileKind kind_of(const inventory::Node& file) { return file.facts().binary.gpu_code.kind; }

void add_rows_of(std::vector<Member> members, const inventory::Inventory& inventory, std::vector<Row>& rows);

}  // namespace gfxstack::check
