#pragma once

// Prints instructions as a Containerfile. All quoting and layout is done here, so whatever a spec says stays a value:
// it cannot end an instruction or start a command.

#include <string>
#include <string_view>
#include "commands/render/instructions.hpp"
#include "domain/data/data_files.hpp"

namespace gfxstack::render {

// The folder of a build context that holds the scripts.
inline constexpr std::string_view kScriptFolder = "gfxstack-scripts";

enum class ScriptPlace {
  in_context,  // a COPY takes each script from kScriptFolder, and the Containerfile is short
  inlined,     // a RUN writes each script, and the Containerfile stands alone
};

class Printer {
 public:
  Printer(data::DataFiles data, ScriptPlace scripts) : data_(std::move(data)), scripts_(scripts) {}

  // Returns the stage from its FROM on.
  std::string print(const Stage& stage) const;

  // Throws if a word has a line break, which would end the instruction.
  std::string print(const Instruction& instruction) const;

 private:
  data::DataFiles data_;
  ScriptPlace scripts_;
};

// Returns the text of a script of data/stage-scripts.
std::string script_text(const data::DataFiles& data, const std::string& name);

}  // namespace gfxstack::render
