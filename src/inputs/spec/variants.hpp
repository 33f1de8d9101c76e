#pragma once

#include <string>
#include <vector>

#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

std::vector<std::string> variant_names(const Field& root);

// The document with one of its [variants] laid over it: tables merge, and all else is replaced. Lines are kept.
util::Value with_variant(const util::Value& document, const std::string& name);

}  // namespace gfxstack::spec
