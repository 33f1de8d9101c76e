#pragma once

// A rule's examples are written in a short notation that the tests run. This puts them into words for the manual, so
// that users read the very examples that are tested.

#include <string>
#include <string_view>
#include <vector>

#include "domain/report/manual.hpp"

namespace gfxstack::report {

// Returns a sentence for each line of an example of an image, a host or a test run. Names are in backquotes.
// It throws an Error for a word that it cannot describe, so a new word of a notation must be added here too.
std::vector<std::string> describe_example(ExampleKind kind, std::string_view example);

}  // namespace gfxstack::report
