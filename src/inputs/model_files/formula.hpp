#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gfxstack::model_files {

using Variables = std::map<std::string, double, std::less<>>;

// Evaluates whole numbers and variables that are joined by +, * and /, with parentheses. Division rounds down.
// Anything else, and a division by zero, is a FormatError.
double evaluate(std::string_view formula, const Variables& variables);

}  // namespace gfxstack::model_files
