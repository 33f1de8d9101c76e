#pragma once

#include <memory>

#include "commands/slim/rewrite.hpp"
#include "commands/slim/slim.hpp"

namespace gfxstack::slim {

// The result on its way: first written to a scratch folder, then read back, and only then given its name.
class Output {
 public:
  virtual ~Output() = default;
  // Lets it work ahead while the input is scanned.
  virtual inventory::FirstReader first_reader() { return {}; }
  virtual void write(const check::Subject& subject, Rewriter& rewriter, inventory::Progress& progress) = 0;
  // As if it were an artifact of the input's kind, so that the same rules apply to both.
  virtual std::unique_ptr<inventory::Inventory> read_back(const check::Subject& subject,
                                                          inventory::Scanner& scanner) = 0;
  // Also says in the result what was written.
  virtual void publish(const check::Subject& subject, Result& result) = 0;
};

// Both throw now if the output could not be written later, or if that would change the input.
std::unique_ptr<Output> image_output(const Request& request);
// For a wheel or a lone file. Null if the output's name is not meant for such.
std::unique_ptr<Output> file_output(const Request& request);

// An Error if writing `output` would change the file or folder that `input` names.
void require_apart(const std::string& input, const util::Path& output);

}  // namespace gfxstack::slim
