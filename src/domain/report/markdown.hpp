#pragma once

// GitHub's Markdown. Whatever comes from an image or a user goes into a code span or a code block, since only there
// does GitHub leave links, mentions, emoji and formulas alone.

#include <string>
#include <string_view>
#include <vector>

#include "domain/report/check_report.hpp"

namespace gfxstack::report {

using MarkdownRows = std::vector<std::vector<std::string>>;

// Returns the text as a code span, which is safe in a table's cell too. Empty text gives an empty string.
std::string code_span(std::string_view text);

// Returns printable lines as a fenced block.
std::string code_block(std::string_view lines);

// The first row is the heading, and the cells are Markdown already.
std::string markdown_table(const MarkdownRows& rows);

// Returns the words, in bold if the support is bad.
std::string markdown_cell(Support support, std::string_view words);

}  // namespace gfxstack::report
