#pragma once

// A component that replaces a ROCm library: the old one is left out of the layer that would add it, and the folders in
// which ROCm's other libraries look get links to the new one.

#include "commands/render/instructions.hpp"
#include "inputs/spec/component.hpp"

namespace gfxstack::render {

using Components = std::vector<const spec::Component*>;

// Returns patterns for the files, kernel data and CMake packages of what these replace.
Words replaced_files(const Components& components);

// Removes those files. It comes before the components' files are copied.
Instructions remove_replaced(const Components& components);

// Makes the links. It comes after the components' files are copied.
Instructions link_replacements(const Components& components);

}  // namespace gfxstack::render
