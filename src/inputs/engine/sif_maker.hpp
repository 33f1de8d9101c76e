#pragma once

#include <functional>
#include <string>

#include "inputs/engine/image_file.hpp"

namespace gfxstack::engine {

// Apptainer or Singularity, driven through its command line.
class SifMaker {
 public:
  // Changes the unpacked root before it is packed.
  using Amend = std::function<void(const util::Path& root)>;
  // Neither is an Error.
  static SifMaker find();

  // The archive's folder must be private: it takes the unpacked image, unless the user has named a folder for that.
  void convert(const ImageFile& archive, const util::Path& sif, const Amend& amend = {}) const;

 private:
  explicit SifMaker(std::string program) : program_(std::move(program)) {}

  std::string program_;
};

}  // namespace gfxstack::engine
