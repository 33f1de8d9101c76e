#include "base/util/file.hpp"
#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "cli/output.hpp"
#include "cli/shell_files.hpp"
#include "domain/gpu/table.hpp"

namespace gfxstack::cli {
namespace {

std::vector<std::string> gpu_names(const data::DataFiles& data) {
  const gpu::Table table(data);
  std::vector<std::string> names{"host"};
  for (const gpu::Processor& processor : table.processors()) {
    if (!processor.products.empty()) names.push_back(processor.name);
    for (const auto* others : {&processor.families, &processor.products})
      for (const std::string& name : *others) util::add_once(names, util::replace_all(util::lower(name), " ", "-"));
  }
  return names;
}

// By their places under share/. The first is the one that is printed.
std::vector<std::pair<std::string, std::string>> files_of(const std::string& kind, const data::DataFiles& data) {
  const std::vector<Command> commands = all_commands();
  if (kind == "bash") return {{"bash-completion/completions/gfxstack", bash_completion(commands, gpu_names(data))}};
  if (kind == "zsh") return {{"zsh/site-functions/_gfxstack", zsh_completion(commands, gpu_names(data))}};
  if (kind == "fish") return {{"fish/vendor_completions.d/gfxstack.fish", fish_completion(commands, gpu_names(data))}};
  std::vector<std::pair<std::string, std::string>> pages{{"man/man1/gfxstack.1", man_page(commands)}};
  for (const Command& command : commands)
    pages.emplace_back("man/man1/gfxstack-" + command.name + ".1", man_page(command));
  return pages;
}

int run_generate_command(const Arguments& arguments) {
  const auto folder = arguments.one("--output");
  for (const std::string& kind : arguments.all("KIND")) {
    const auto files = files_of(kind, arguments.data());
    if (!folder) {
      print_result(files.front().second);
      continue;
    }
    for (const auto& [place, text] : files) {
      const util::Path path = util::Path(*folder) / place;
      util::make_folders(path.parent_path());
      util::write_file_atomically(path, text);
    }
  }
  return kExitPassed;
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Generate shell completions or man pages",
          .options = {{.name = "KIND",
                       .help = "What to generate",
                       .choices = {"bash", "zsh", "fish", "man"},
                       .repeats = true,
                       .required = true},
                      {.name = "--output",
                       .value_name = "DIR",
                       .help = "Install the files under this share/ folder, with a man page for each command"}},
          .examples =
              "  source <(gfxstack generate bash)\n"
              "  gfxstack generate bash fish man --output ~/.local/share",
          .run = run_generate_command};
}

}  // namespace gfxstack::cli
