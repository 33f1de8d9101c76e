#pragma once

#include <thread>

#include "inputs/inventory/scanner.hpp"

namespace gfxstack::cli {

// While it exists, shows bytes, rate and time left on standard error, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine();

  inventory::Progress& progress() { return progress_; }

 private:
  inventory::Progress progress_;
  std::jthread thread_;
};

}  // namespace gfxstack::cli
