#pragma once

#include "inputs/host/host.hpp"

namespace gfxstack::host {

// Retraces the start of ROCr and HIP on a freshly read host: sets indices, effective targets, masks and failures.
void decide_visibility(const Caller& caller, Host& host);

}  // namespace gfxstack::host
