#pragma once

// A wheel's name, version and requirements, before it is built: from the spec, else from the source's static metadata,
// else from the catalogue.

#include "commands/lock/base_facts.hpp"
#include "commands/lock/sources.hpp"

namespace gfxstack::lock {

struct ExpectedWheel {
  Provided package;
  std::vector<std::string> build_requires;  // of its pyproject.toml
};

ExpectedWheel expect_wheel(const spec::Component& component, SourceFiles& files);

// "2.8.3" for the ref v2.8.3, and nothing for a branch or a commit.
std::string version_in_ref(const std::string& ref);

// Returns the lines of a requirements file in the source, and of those that it includes. A source cannot add an index.
std::vector<std::string> requirements_in(const std::string& file, SourceFiles& files);

}  // namespace gfxstack::lock
