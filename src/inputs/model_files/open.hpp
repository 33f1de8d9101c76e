#pragma once

#include "base/net/exchange.hpp"
#include "domain/data/data_files.hpp"
#include "inputs/model_files/model.hpp"

namespace gfxstack::model_files {

// A folder, a file, or else a name on Hugging Face. Only headers are read.
Model open_model(const std::string& name, const data::DataFiles& data, const net::Settings& network);

}  // namespace gfxstack::model_files
