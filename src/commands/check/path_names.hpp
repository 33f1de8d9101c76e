#pragma once

// What a file's place and name say about it.

#include <string>
#include <string_view>

#include <vector>
#include "inputs/inventory/tree.hpp"

namespace gfxstack::check {

// Returns whether the file is among a package's tests, samples or benchmarks. The name of the package itself is no
// sign of that. Folders from `top` upwards are not looked at.
bool is_test_or_sample(const inventory::Node& file, const inventory::Node* top = nullptr);

// Whether the folder is one in which CMake, Meson or setuptools built something.
bool is_build_tree(const inventory::Node& folder);
// Returns whether the file lies in such a folder. Folders from `top` upwards are not looked at.
bool is_in_build_tree(const inventory::Node& file, const inventory::Node* top = nullptr);

// The last target that the path names, as a target id: "gfx90a:xnack+" for Kernels.so-000-gfx90a-xnack+.hsaco.
std::string target_in_path(std::string_view path);

// Every target that the path names, the last first. A name may run on into a number, or end in x for a family.
std::vector<std::string> targets_in_path(std::string_view path);

// The same for all files that are one thing made for different GPUs; empty if the path names no GPU. Loose kernel files
// differ in name from one GPU to the next, so for them it is their folder.
std::string sibling_key(std::string_view path, bool loose);

}  // namespace gfxstack::check
