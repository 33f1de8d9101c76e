#pragma once

// What the plan will probably say of a file, before the image is known. A wrong guess costs time, and changes nothing.

#include "commands/slim/droppable.hpp"
#include "commands/slim/result.hpp"
#include "commands/slim/wanted.hpp"

namespace gfxstack::slim {

class Guess {
 public:
  Guess(const gpu::Table& table, std::vector<Droppable> droppables, const std::vector<gpu::Gpu>& gpus, Depth depth);

  bool drops(std::string_view path) const;
  bool thins() const { return depth_ != Depth::data; }
  // As Wanted::choose().
  std::vector<bool> choose(const std::vector<std::string>& targets) const;

  // Whether the file may be a list that is corrected, and which sums the lists that name it may have.
  static bool is_list(std::string_view path);
  static bool needs_sha256(std::string_view path);
  static bool needs_md5(std::string_view path);

 private:
  Wanted own_;
  Wanted related_;
  std::vector<Droppable> droppables_;
  Depth depth_;
};

}  // namespace gfxstack::slim
