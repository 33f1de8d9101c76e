#pragma once

#include <initializer_list>
#include <string_view>
#include "stand_in/ledger.hpp"

namespace gfxstack::stand_in {

// Returns null outside a test.
Ledger* ledger();

// Returns the descriptor of the ledger's file, which must stay open.
int ledger_descriptor();

std::uint32_t job_number();

// Counts one more of that note, and adds it if it is new. A full ledger takes no new notes.
void count_note(NoteKind kind, std::initializer_list<std::string_view> fields);

// Adds a kernel's name, with no launch counted yet. It returns null if the ledger is full.
Note* add_kernel(std::string_view name);

}  // namespace gfxstack::stand_in
