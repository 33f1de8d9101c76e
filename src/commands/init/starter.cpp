#include "commands/init/starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/lock/choice.hpp"
#include "domain/catalogue/debian_suites.hpp"
#include "domain/catalogue/starters.hpp"
#include "domain/gpu/table.hpp"
#include "inputs/spec/names.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::init {
namespace {

std::string image_name_for(const util::Path& folder) {
  std::string name = util::lower(
      std::filesystem::weakly_canonical(std::filesystem::absolute(folder) / "x").parent_path().filename().string());
  std::ranges::replace_if(name, [](char c) { return !spec::is_plain_name({&c, 1}); }, '-');
  name = util::join(util::split(name, "-"), "-");
  return spec::is_plain_name(name) ? name : "my-stack";
}

// These are comments, so that the choice goes on following the GPUs.
std::string comment_on(const lock::Chosen& chosen, const spec::Spec& spec) {
  std::string text = "# Chosen from the GPUs:";
  for (const std::string& reason : chosen.reasons) text += "\n#   " + reason;
  if (spec.rocm_from || !spec.rocm_version.empty()) return text;
  text += fmt::format("\n# To choose otherwise:\n# base.image = \"{}\"", chosen.choice.base.image);
  if (chosen.choice.rocm_version.empty()) return text;
  return text + fmt::format("\n# rocm = {{ from = \"{}\", version = \"{}\" }}", spec::name_of(chosen.choice.rocm_from),
                            chosen.choice.rocm_version);
}

struct FilledSpec {
  std::string text;
  std::vector<std::string> notes;
};

// Throws if the starter cannot serve the GPUs.
FilledSpec fill_in(const catalogue::Starter& starter, const util::Path& file, const std::vector<gpu::Gpu>& gpus,
                   const data::DataFiles& data) {
  for (const gpu::Gpu& gpu : gpus)
    if (!starter.serves.empty() && !util::has(starter.serves, gpu.target.processor))
      throw util::Error(fmt::format("{} cannot serve {}", starter.name, gpu.label()),
                        fmt::format("it serves {}; {}", util::join_words(starter.serves, "and"), starter.because));
  std::vector<std::string> quoted = gpu::target_ids(gpus);
  for (std::string& id : quoted) id = fmt::format("\"{}\"", id);
  FilledSpec filled;
  std::string& text = filled.text = data.text("starter/" + starter.name + ".toml");
  text = util::replace_all(text, "@NAME@", image_name_for(file.has_parent_path() ? file.parent_path() : "."));
  text = util::replace_all(text, "@GPUS@", util::join(quoted, ", "));
  if (util::contains(text, "@SUITE@")) {
    const std::vector<catalogue::DebianSuite> suites = catalogue::debian_suites(data);
    const catalogue::DebianSuite& suite = catalogue::first_suite_for(gpus, "", suites);
    filled.notes.push_back(fmt::format("ROCm {} from Debian {}", suite.rocm, suite.name));
    if (suite.processors.empty())
      filled.notes.push_back("warning: no Debian release is known to serve these GPUs, so the base is " + suite.name +
                             ", whose packages change daily; for a steady one, leave out [base] and [rocm]");
    text = util::replace_all(text, "@SUITE@", suite.name);
  }
  const spec::Spec spec = spec::parse(util::replace_all(text, "@CHOICE@", ""), file, data);
  const lock::Chosen chosen = lock::choose(spec, data);
  if (!spec.rocm_version.empty())
    filled.notes.push_back("ROCm " + spec.rocm_version + ": the stack is built for that release");
  util::append(filled.notes, chosen.reasons);
  for (const std::string& warning : chosen.warnings) filled.notes.push_back("warning: " + warning);
  text = util::replace_all(text, "@CHOICE@", comment_on(chosen, spec));
  return filled;
}

// Returns a line of help that names the servers which do serve the GPUs, or an empty string.
std::string other_servers(const std::vector<catalogue::Starter>& starters, const util::Path& file,
                          const std::vector<gpu::Gpu>& gpus, const data::DataFiles& data) {
  std::vector<std::string> options;
  for (const catalogue::Starter& starter : starters) {
    try {
      if (starter.is_server && !fill_in(starter, file, gpus, data).text.empty())
        options.push_back("--stack " + starter.name);
    } catch (const util::Error&) {
      continue;
    }
  }
  return options.empty() ? ""
                         : "\nto serve models on these GPUs with one image, use " + util::join_words(options, "or");
}

}  // namespace

std::vector<std::string> starter_stacks(const data::DataFiles& data) {
  std::vector<std::string> names;
  for (const catalogue::Starter& starter : catalogue::starters(data)) names.push_back(starter.name);
  return names;
}

Starter write_starter(const util::Path& folder, const std::string& stack, const std::vector<std::string>& gpu_lists,
                      const data::DataFiles& data) {
  const std::vector<catalogue::Starter> starters = catalogue::starters(data);
  const catalogue::Starter* row = util::find_named(starters, stack);
  if (row == nullptr)
    throw util::Error("there is no starter named '" + stack + "'",
                      "there are " + util::join_words(starter_stacks(data), "and"));
  const std::vector<gpu::Gpu> gpus = gpu::Table(data).resolve(gpu_lists);
  if (gpus.empty()) throw util::Error("the list of GPUs is empty", "name at least one GPU");

  const util::Path spec_file = (folder / spec::kFileName).lexically_normal();
  Starter starter{.files = {spec_file}};
  for (const auto& [place, source] : row->files) starter.files.push_back((folder / place).lexically_normal());
  for (const util::Path& file : starter.files) {
    if (std::filesystem::exists(std::filesystem::symlink_status(file)))
      throw util::Error(file.string() + " already exists", "init never overwrites; name another folder");
  }
  FilledSpec filled;
  try {
    filled = fill_in(*row, spec_file, gpus, data);
  } catch (const util::Error& error) {
    throw util::Error(error.what(),
                      error.help() + (row->is_server ? other_servers(starters, spec_file, gpus, data) : ""));
  }
  util::make_folders(folder);
  for (const auto& [place, source] : row->files) {
    util::make_folders((folder / place).parent_path());
    util::write_file_atomically(folder / place, data.text("starter/" + source));
  }
  util::write_file_atomically(spec_file, filled.text);
  starter.notes = filled.notes;
  return starter;
}

}  // namespace gfxstack::init
