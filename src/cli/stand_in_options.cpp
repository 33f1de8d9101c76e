#include "cli/stand_in_options.hpp"

#include "cli/check_options.hpp"
#include "cli/embedded_programs.hpp"
#include "cli/progress.hpp"

namespace gfxstack::cli {

test::Request stand_in_request(const Arguments& arguments, const spec::CheckSettings& settings) {
  test::Request request;
  request.data = arguments.data();
  request.programs = stand_in_programs();
  request.ignores = all_ignores(arguments, settings);
  request.progress = print_progress;
  return request;
}

}  // namespace gfxstack::cli
