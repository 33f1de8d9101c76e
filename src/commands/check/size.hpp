#pragma once

#include "domain/report/check_report.hpp"
#include "inputs/inventory/inventory.hpp"

namespace gfxstack::check {

report::Size measure_size(const inventory::Inventory& inventory, const gpu::Table& table);

// Whether that much waste is worth a maintainer's time in an artifact of this size.
bool is_worth_saving(std::uint64_t bytes, const report::Size& size);

}  // namespace gfxstack::check
