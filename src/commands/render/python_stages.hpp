#pragma once

// The Python environment. Its packages are installed in stages of their own, in groups from the most stable to the
// most volatile, and each group becomes one layer of the image.

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// Returns the distribution's packages that the environment needs at run time: the interpreter, and tools that compile
// kernels.
Words python_system_packages(const PlanWriter& writer);

// Adds the stage that makes a conda environment, if there is one.
void add_conda_stage(PlanWriter& writer, const std::string& from);

// Makes the empty environment, after python_system_packages(), and puts it on the PATH.
Instructions python_environment(PlanWriter& writer);

// Returns the stages that hold the image's packages, in the order of their layers.
Words add_python_stages(PlanWriter& writer);

// Gives the script pip-run what it needs: $PYTHON, and a pip or the means to make one.
Instructions python_installer(const PlanWriter& writer);

// Returns pip's options for the spec's general and private indexes.
Command general_index_options(const PlanWriter& writer);

// Installs these packages and nothing else. If they are for the image, they go to /out/files too.
Instructions install_packages(PlanWriter& writer, const std::vector<spec::LockedPackage>& packages, bool is_for_image);

// Adds a stage that installs these, and nothing else, into the environment.
void add_install_stage(PlanWriter& writer, const std::string& name, std::string activity,
                       const std::vector<spec::LockedPackage>& packages);

// Returns whether the image gets torch, from any of its three places.
bool has_rocm_torch(const PlanWriter& writer);

}  // namespace gfxstack::render
