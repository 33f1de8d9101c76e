#pragma once

// Shell text for RUN instructions. Whatever a spec says stays inside the quotes that these put around it.

#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::render {

std::string shell_command(const std::vector<std::string>& argv);

// One word in which nothing expands. Double quotes read better than single ones inside quoted_lines().
std::string literal_word(std::string_view text);

// NAME, if the text starts with ${NAME}.
std::string_view leading_reference(std::string_view text);

// A line that exports the variable. Only ${NAME} expands, and one that is empty leaves no empty element in a path.
std::string export_line(const std::string& name, std::string_view value);

// One argument per line of `text`, each on a continued line of its own. This stands in for a here-document,
// which older engines lack.
std::string quoted_lines(std::string_view text);

}  // namespace gfxstack::render
