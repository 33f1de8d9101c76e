#include <cstdio>
#include <string>

#include "base/util/error.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/mask.hpp"
#include "base/util/text.hpp"
#include "cli/command.hpp"

namespace {

using namespace gfxstack;

// A message is one line, whatever names it quotes. Help may be several.
void print_error(std::string_view message, std::string_view help) {
  std::string text = "error: " + util::printable(util::mask_addresses(message)) + "\n";
  std::string_view margin = "  help: ";
  for (const std::string_view line : util::split(help, "\n")) {
    text.append(margin).append(util::printable(util::mask_addresses(line))).append("\n");
    margin = "        ";
  }
  std::fputs(text.c_str(), stderr);
}

}  // namespace

int main(int argc, char** argv) {
  int status = cli::kExitNotDone;
  try {
    status = cli::dispatch(cli::all_commands(), argc, argv);
  } catch (const util::Error& error) {
    print_error(error.what(), error.help());
  } catch (const std::exception& error) {
    print_error(error.what(), "");
  }
  util::reraise_interrupt();
  return status;
}
