#pragma once

#include <vector>

#include "inventory/inventory.hpp"
#include "report/finding.hpp"

namespace gfxstack::check {

// Makes a warning of each error that costs no GPU and whose files all come from the base image's layers.
void excuse_inherited(const inventory::Inventory& inventory, std::vector<report::Finding>& findings);

}  // namespace gfxstack::check
