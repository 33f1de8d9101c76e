#pragma once

// The parts that the HTML pages of one image and of many have in common.

#include <set>
#include <string>
#include <vector>

#include "domain/report/check_report.hpp"

namespace gfxstack::report {

// Returns the text as markup. All text goes through this, and none of it into an attribute.
std::string escaped(std::string_view text);

// Returns a table cell with these words, in the colour of `support`.
std::string support_cell(Support support, std::string_view words);

// Returns a list that explains each of these cells.
std::string legend_of(const std::set<Support>& shown);

std::string findings_html(const std::vector<Finding>& findings);

// Returns a whole page, which needs no script and no other file.
std::string html_page(const std::string& title, const std::string& body_html);

}  // namespace gfxstack::report
