#pragma once

#include <link.h>
#include <cstdint>
#include "stand_in/preload/basics.hpp"

namespace gfxstack::stand_in {

// Shows `visit` the program and each library of the process, until it returns true.
template <class Visit>
void for_each_object(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* state) { return (*static_cast<Visit*>(state))(*object) ? 1 : 0; },
      &visit);
}

// Returns the name by which the loader knows the object that holds the address: "" for the program, and null for none.
const char* object_holding(std::uint64_t address);

// Returns the path of the object with that name.
PathText path_of_object(const char* name);

}  // namespace gfxstack::stand_in
