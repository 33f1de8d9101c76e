#pragma once

#include <string>
#include <vector>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

// Where amdgpu publishes the card's attributes, with a trailing slash. Partitions share their card's.
std::string card_folder(const Gpu& gpu);

// Adds what the PCI devices say: partitions, names, nearest CPUs, and which pool KFD's bank is.
void read_cards(const Sysroot& root, std::vector<Gpu>& gpus);

}  // namespace gfxstack::host
