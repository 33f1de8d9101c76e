#pragma once

// Text for the scripts that build components, and for commands that a person is told to type.

#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::render {

std::string shell_command(const std::vector<std::string>& argv);

// Puts a backslash before each character of the text that is among `special`.
std::string escaped(std::string_view text, std::string_view special);

// Returns one word in which nothing expands. It uses double quotes, since a script's lines are printed in single ones.
std::string literal_word(std::string_view text);

// Returns what to write between double quotes so that each ${NAME} of the value expands and nothing else does. A
// reference that is a whole element of a list of paths brings its own colon, as in a${NAME:+:$NAME}, so that an empty
// one leaves no empty element. `escape` quotes the other text.
std::string with_references(std::string_view value, std::string (*escape)(std::string_view));

// Returns a line that exports the variable, in whose value only ${NAME} expands.
std::string export_line(const std::string& name, std::string_view value);

}  // namespace gfxstack::render
