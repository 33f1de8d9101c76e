#pragma once

// The Python environment. Its packages are installed in stages of their own, in groups from the most stable to the
// most volatile, and each group becomes one layer of the image.

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// The distribution's packages that the environment needs at run time: the interpreter, and tools that compile kernels.
Words python_system_packages(const PlanWriter& writer);

// Adds the stage that makes a conda environment, if there is one.
void add_conda_stage(PlanWriter& writer, const std::string& from);

// Makes the empty environment, after python_system_packages(), and puts it on the PATH.
std::string python_environment(PlanWriter& writer);

// Returns the stages that hold the image's packages, in the order of their layers.
Words add_python_stages(PlanWriter& writer);

// Gives the script pip-run what it needs: $PYTHON, and a pip or the means to make one.
std::string python_installer(const PlanWriter& writer);

// pip's options for the spec's general and private indexes.
std::string general_index_options(const PlanWriter& writer);

// Instructions that install these and nothing else. For the image, they go to /out/files too.
std::string install_packages(PlanWriter& writer, const std::vector<spec::LockedPackage>& packages, bool is_for_image);

// Adds a stage that installs these, and nothing else, into the environment.
void add_install_stage(PlanWriter& writer, const std::string& name, std::string activity,
                       const std::vector<spec::LockedPackage>& packages);

// Whether the image gets torch, from any of its three places.
bool has_rocm_torch(const PlanWriter& writer);

}  // namespace gfxstack::render
