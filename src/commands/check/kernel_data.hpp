#pragma once

// The kernels that some libraries keep in files beside them, looked for as each library looks.

#include <string>
#include <vector>

#include "commands/check/hip_runtime.hpp"
#include "domain/catalogue/libraries.hpp"
#include "domain/report/check_report.hpp"
#include "inputs/rootfs/variables.hpp"

namespace gfxstack::check {

// Where one copy of a library looks.
struct DataPlace {
  const inventory::Node* library = nullptr;
  const inventory::Node* folder = nullptr;  // null if it is not there
  std::string path;                         // as the library would name it
  std::string variable;                     // that set it, if one did
  HipRuntime runtime;
};

DataPlace find_data_place(const inventory::Node& library, const catalogue::KernelData& data,
                          const inventory::Tree& tree, const rootfs::Variables& variables);

struct DataState {
  report::Support support = report::Support::covered;  // or untuned, run_time, no_kernel_data
  std::string detail;                                  // what is lacking
  std::vector<std::string> absent;                     // the shards that are not whole
  const inventory::Node* hiding = nullptr;             // a nearly empty variant, without which the data would be there
};

DataState judge_data(const DataPlace& place, catalogue::KernelData::Layout layout, const gpu::Device& device,
                     const inventory::Tree& tree, const catalogue::HipHistory& history);

}  // namespace gfxstack::check
