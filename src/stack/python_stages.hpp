#pragma once

// The Python environment. Its packages are installed in stages of their own, in groups from the most stable to the
// most volatile, and each group becomes one layer of the image.

#include "stack/draft.hpp"

namespace gfxstack::stack {

// The distribution's packages that the environment needs at run time: the interpreter, and tools that compile kernels.
Words python_system_packages(const Draft& draft);

// Adds the stage that makes a conda environment, if there is one.
void add_conda_stage(Draft& draft, const std::string& from);

// Makes the empty environment, after python_system_packages(), and puts it on the PATH.
std::string python_environment(Draft& draft);

// Returns the stages that hold the image's packages, in the order of their layers.
Words add_python_stages(Draft& draft);

// Adds a stage that installs these, and nothing else, into the environment.
void add_install_stage(Draft& draft, const std::string& name, std::string activity,
                       const std::vector<spec::LockedPackage>& packages);

}  // namespace gfxstack::stack
