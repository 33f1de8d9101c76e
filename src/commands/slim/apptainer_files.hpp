#pragma once

#include "inputs/engine/sif_maker.hpp"
#include "inputs/inventory/inventory.hpp"

namespace gfxstack::slim {

// Apptainer writes /.singularity.d anew when it makes a SIF from layers. If the input has that folder, the function
// returned puts the input's scripts back into the unpacked root. Otherwise it is empty. The input must outlive it.
engine::SifMaker::Amend restorer_of_apptainer_files(const inventory::Inventory& input);

}  // namespace gfxstack::slim
