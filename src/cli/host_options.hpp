#pragma once

#include "cli/command.hpp"
#include "domain/catalogue/sites.hpp"
#include "domain/gpu/table.hpp"
#include "inputs/host/sysroot.hpp"

namespace gfxstack::cli {

// For every command that reads the host, or takes names of GPUs.
Option sysroot_option();

// This machine, unless --sysroot names a folder. One that does not exist is an Error.
host::Sysroot sysroot_from(const Arguments& arguments);

// Of --min-free and --pick.
std::uint64_t min_free_of(const Arguments& arguments);
std::optional<std::size_t> pick_count_of(const Arguments& arguments);

// Finds what the GPU name `host` stands for, and says so once.
gpu::HostLookup host_lookup(const Arguments& arguments);

// Those of --gpu.
std::vector<gpu::Gpu> named_gpus(const Arguments& arguments);

// The two halves of each --env. A bare NAME is an Error unless `may_be_bare`, and then has no value.
std::vector<std::pair<std::string, std::optional<std::string>>> given_variables(const Arguments& arguments,
                                                                                bool may_be_bare = false);

// Reads one --bind. A source that does not exist is an Error, except in a manifest for another host.
catalogue::Bind bind_of(const std::string& text, const Arguments& arguments);

}  // namespace gfxstack::cli
