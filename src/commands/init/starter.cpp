#include "commands/init/starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/lock/choice.hpp"
#include "domain/catalogue/debian_suites.hpp"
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

// As comments, so that the choice goes on following the GPUs.
std::string comment_on(const lock::Chosen& chosen) {
  std::string text = "# Chosen from the GPUs:\n";
  for (const std::string& reason : chosen.reasons) text += "#   " + reason + "\n";
  return text +
         fmt::format("# To choose otherwise:\n# base.image = \"{}\"\n# rocm = {{ from = \"{}\", version = \"{}\" }}",
                     chosen.choice.base.image, spec::name_of(chosen.choice.rocm_from), chosen.choice.rocm_version);
}

}  // namespace

Starter write_starter(const util::Path& folder, const std::string& stack, const std::vector<std::string>& gpu_lists,
                      const data::DataFiles& data) {
  const gpu::Table table(data);
  const std::vector<gpu::Gpu> gpus = table.resolve(gpu_lists);
  if (gpus.empty()) throw util::Error("the list of GPUs is empty", "name at least one GPU");
  std::vector<std::string> quoted = gpu::target_ids(gpus);
  for (std::string& id : quoted) id = fmt::format("\"{}\"", id);

  const util::Path spec_file = (folder / spec::kFileName).lexically_normal();
  const util::Path program = (folder / "hello" / "hello.hip").lexically_normal();
  const bool has_program = stack == starter_stacks().front();
  Starter starter{.files = has_program ? std::vector{spec_file, program} : std::vector{spec_file}};
  for (const util::Path& file : starter.files) {
    if (std::filesystem::exists(std::filesystem::symlink_status(file)))
      throw util::Error(file.string() + " already exists", "init never overwrites; name another folder");
  }

  std::string text = data.text("starter/" + stack + ".toml");
  text = util::replace_all(text, "@NAME@", image_name_for(folder));
  text = util::replace_all(text, "@GPUS@", util::join(quoted, ", "));
  if (has_program) {
    const std::vector<catalogue::DebianSuite> suites = catalogue::debian_suites(data);
    const catalogue::DebianSuite& suite = catalogue::first_suite_for(gpus, suites);
    if (suite.processors.empty()) {
      starter.notes.push_back("warning: no Debian release is known to serve these GPUs, so the base is " + suite.name +
                              ", whose packages change daily; for a steady one, leave out [base] and [rocm]");
    }
    text = util::replace_all(text, "@SUITE@", suite.name);
    util::make_folders(program.parent_path());
    util::write_file_atomically(program, data.text("starter/hello.hip"));
  } else {
    const lock::Chosen chosen =
        lock::choose(spec::parse(util::replace_all(text, "@CHOICE@", ""), spec_file, data), data);
    starter.notes = chosen.reasons;
    for (const std::string& warning : chosen.warnings) starter.notes.push_back("warning: " + warning);
    text = util::replace_all(text, "@CHOICE@", comment_on(chosen));
    util::make_folders(folder);
  }
  util::write_file_atomically(spec_file, text);
  return starter;
}

}  // namespace gfxstack::init
