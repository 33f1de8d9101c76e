#include "stack/starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "catalogue/debian_suites.hpp"
#include "gpu/table.hpp"
#include "spec/names.hpp"
#include "spec/spec.hpp"
#include "util/text.hpp"

namespace gfxstack::stack {
namespace {

std::string image_name_for(const util::Path& folder) {
  std::string name = util::lower(
      std::filesystem::weakly_canonical(std::filesystem::absolute(folder) / "x").parent_path().filename().string());
  std::ranges::replace_if(name, [](char c) { return !spec::is_plain_name({&c, 1}); }, '-');
  name = util::join(util::split(name, "-"), "-");
  return spec::is_plain_name(name) ? name : "my-stack";
}

bool knows_all(const catalogue::DebianSuite& suite, const std::vector<gpu::Gpu>& gpus) {
  return std::ranges::all_of(
      gpus, [&](const gpu::Gpu& gpu) { return std::ranges::count(suite.processors, gpu.target.processor) > 0; });
}

}  // namespace

Starter write_starter(const util::Path& folder, const std::vector<std::string>& gpu_lists, const gpu::DataFiles& data) {
  const std::vector<gpu::Gpu> gpus = gpu::Table(data).resolve(gpu_lists);
  if (gpus.empty()) throw util::Error("the list of GPUs is empty", "name at least one GPU");
  std::vector<std::string> quoted = gpu::target_ids(gpus);
  for (std::string& id : quoted) id = fmt::format("\"{}\"", id);

  const util::Path spec_file = (folder / spec::kFileName).lexically_normal();
  const util::Path program = (folder / "hello" / "hello.hip").lexically_normal();
  Starter starter{.files = {spec_file, program}};
  for (const util::Path& file : starter.files) {
    if (std::filesystem::exists(std::filesystem::symlink_status(file)))
      throw util::Error(file.string() + " already exists", "init never overwrites; name another folder");
  }

  const std::vector<catalogue::DebianSuite> suites = catalogue::debian_suites(data);
  auto suite = std::ranges::find_if(suites, [&](const auto& each) { return knows_all(each, gpus); });
  if (suite == suites.end()) {
    --suite;
    starter.warning = "no Debian release is known to serve these GPUs, so the base is " + suite->name +
                      ", whose packages change daily; for a steady one, set base.image to an image with ROCm";
  }

  std::string text = data.text("starter/gfxstack.toml");
  text = util::replace_all(text, "@NAME@", image_name_for(folder));
  text = util::replace_all(text, "@GPUS@", util::join(quoted, ", "));
  text = util::replace_all(text, "@SUITE@", suite->name);
  util::make_folders(program.parent_path());
  util::write_file_atomically(program, data.text("starter/hello.hip"));
  util::write_file_atomically(spec_file, text);
  return starter;
}

}  // namespace gfxstack::stack
