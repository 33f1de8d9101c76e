#pragma once

#include "gpu/data_files.hpp"
#include "model/model.hpp"
#include "net/exchange.hpp"

namespace gfxstack::model {

// A folder, a file, or else a name on Hugging Face. Only headers are read.
Model open_model(const std::string& name, const gpu::DataFiles& data, const net::Settings& network);

}  // namespace gfxstack::model
