#pragma once

// One table of component keys, laid over what the tables before it gave: lists and tables add, all else replaces.

#include "inputs/spec/component.hpp"

namespace gfxstack::spec {

// An entry of the catalogue. Its `debug` table applies if `component.debug` is set already.
void apply_catalogue_entry(const Field& entry, Component& component, Logins& logins);

// [defaults], or the component's own table.
void apply_spec_table(const Field& table, Component& component, Logins& logins);

}  // namespace gfxstack::spec
