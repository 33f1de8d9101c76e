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
  std::vector<Command> commands;
  const auto add_group = [&](const char* heading, std::vector<Command> members) {
    for (Command& member : members) commands.emplace_back(std::move(member)).group = heading;
  };
  add_group("Check an image or a Dockerfile", {check_command(), test_command(), lint_command(), diff_command()});
  add_group("Build an image", {init_command(), lock_command(), render_command(), build_command(), slim_command()});
  add_group("Run on your GPUs", {gpus_command(), fit_command(), run_command()});
  add_group("Troubleshoot", {doctor_command(), explain_command(), selftest_command()});
  add_group("Set up and clean up", {generate_command(), clean_command()});
  return commands;
}

}  // namespace gfxstack::cli
