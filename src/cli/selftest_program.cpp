#include "cli/selftest_program.hpp"

#include <unistd.h>

#include "base/util/process.hpp"
#include "cli/host_options.hpp"
#include "cli/progress.hpp"
#include "commands/selftest/compile.hpp"
#include "commands/selftest/payload.hpp"

namespace gfxstack::cli {
namespace {

selftest::Compilation compilation_of(const Arguments& arguments) {
  return {arguments.one("--compiler"), gpu::target_ids(named_gpus(arguments))};
}

void compile(const selftest::Compilation& compilation, const util::Path& program) {
  print_progress("compiling the self-test with " + compilation.compiler().string());
  compilation.build(program);
}

// Compute nodes often have no home, or one that they cannot write.
std::optional<util::Path> place_in_cache(const selftest::Compilation& compilation) try {
  const util::Path folder = util::cache_folder("gfxstack") / "selftest";
  util::make_folders(folder);
  const util::Path program = folder / compilation.key();
  const bool is_usable = access(program.c_str(), X_OK) == 0 || access(folder.c_str(), W_OK) == 0;
  return is_usable ? std::optional(program) : std::nullopt;
} catch (const util::Error&) {
  return std::nullopt;
}

}  // namespace

SelftestProgram::SelftestProgram(const Arguments& arguments) {
  const bool must_compile = arguments.has("--compiler") || arguments.has("--gpu");
  if (const std::optional<std::string> named = arguments.one("--program")) {
    if (must_compile) throw util::Error("--program is built already, so --compiler and --gpu have no effect");
    path_ = std::filesystem::absolute(*named);
    return;
  }
  if (const auto installed = util::find_program(selftest::kProgramName); installed && !must_compile) {
    path_ = *installed;
    return;
  }
  const selftest::Compilation compilation = compilation_of(arguments);
  const auto cached = arguments.has("--no-cache") ? std::nullopt : place_in_cache(compilation);
  path_ = cached ? *cached : scratch_.emplace().path() / selftest::kProgramName;
  if (access(path_.c_str(), X_OK) != 0) compile(compilation, path_);
}

void save_selftest_program(const Arguments& arguments) {
  const util::Path program = *arguments.one("--save-program");
  if (std::error_code ignored; exists(program, ignored) && !is_regular_file(program, ignored))
    throw util::Error(program.string() + " exists, and is not a file");
  compile(compilation_of(arguments), program);
}

}  // namespace gfxstack::cli
