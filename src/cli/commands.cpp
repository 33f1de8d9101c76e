#include "cli/command.hpp"

namespace gfxstack::cli {

// Each is defined in NAME_command.cpp.
Command init_command();
Command lock_command();
Command render_command();
Command build_command();
Command check_command();
Command test_command();
Command slim_command();
Command lint_command();
Command fit_command();
Command selftest_command();
Command diff_command();
Command gpus_command();
Command doctor_command();
Command run_command();
Command clean_command();
Command explain_command();
Command generate_command();

std::vector<Command> all_commands() {
  return {init_command(), lock_command(),     render_command(), build_command(),   check_command(),   test_command(),
          slim_command(), lint_command(),     diff_command(),   gpus_command(),    doctor_command(),  run_command(),
          fit_command(),  selftest_command(), clean_command(),  explain_command(), generate_command()};
}

}  // namespace gfxstack::cli
