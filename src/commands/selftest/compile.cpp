#include "commands/selftest/compile.hpp"

#include <algorithm>
#include <set>

#include "base/codec/digest.hpp"
#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "commands/selftest/local_run.hpp"
#include "commands/selftest/payload.hpp"

namespace gfxstack::selftest {
namespace {

constexpr const char* kInImage =
    "if only an image has ROCm, run this in it: apptainer exec IMAGE PATH/TO/gfxstack selftest ...";

bool is_there(const util::Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::optional<util::Path> find_tool(const std::string& name, const char* home_variable, const char* usual_home) {
  if (std::optional<util::Path> found = util::find_program(name)) return found;
  const util::Path path = util::Path(util::environment_variable(home_variable).value_or(usual_home)) / "bin" / name;
  return is_there(path) ? std::optional(path) : std::nullopt;
}

util::Path find_compiler(const std::optional<std::string>& named) {
  if (named) {
    if (util::contains(*named, "/")) return *named;
    if (const std::optional<util::Path> found = util::find_program(*named)) return *found;
    throw util::Error("the compiler " + *named + " is not on the PATH", kInImage);
  }
  const std::optional<util::Path> hipcc = find_tool("hipcc", "ROCM_PATH", "/opt/rocm");
  const std::optional<util::Path> nvcc = find_tool("nvcc", "CUDA_HOME", "/usr/local/cuda");
  const bool has_only_nvidia = is_there("/dev/nvidiactl") && !is_there("/dev/kfd");
  if (nvcc && (!hipcc || has_only_nvidia)) return *nvcc;
  if (hipcc) return *hipcc;
  throw util::Error("there is no gfxstack-selftest on the PATH, and neither hipcc nor nvcc to compile it",
                    "load ROCm's module, or name a built one with --program\n"
                    "an image gets one from `image.selftest = true` in its spec");
}

// From the tool that hipcc itself would ask.
std::vector<std::string> targets_of_this_host(const util::Path& compiler) {
  constexpr const char* kTool = "rocm_agent_enumerator";
  const util::Path beside = compiler.parent_path() / kTool;
  const std::optional<util::Path> tool = is_there(beside) ? beside : find_tool(kTool, "ROCM_PATH", "/opt/rocm");
  if (!tool) return {};
  const util::Completed listed = util::run({.argv = {*tool}});
  std::set<std::string> targets;
  for (const std::string_view word : util::split(listed.output, " \n"))
    if (word.starts_with("gfx") && word != "gfx000") targets.emplace(word);
  return {targets.begin(), targets.end()};
}

}  // namespace

Compilation::Compilation(const std::optional<std::string>& compiler, std::vector<std::string> targets)
    : compiler_(find_compiler(compiler)), flags_{"-std=c++17", "-O2"} {
  if (util::contains(compiler_.filename().string(), "nvcc")) {
    if (!targets.empty())
      throw util::Error("--gpu names AMD GPUs, but the compiler is " + compiler_.string(),
                        std::string("name hipcc with --compiler\n") + kInImage);
    util::append(flags_, {"-arch=all-major", "-x", "cu"});
    return;
  }
  if (targets.empty()) targets = targets_of_this_host(compiler_);
  compiler_picks_targets_ = targets.empty();
  for (const std::string& target : targets) flags_.push_back("--offload-arch=" + target);
}

std::string Compilation::key() const {
  std::vector<std::string> parts = flags_;
  parts.push_back(compiler_);
  parts.push_back(util::run({.argv = {compiler_, "--version"}}).output);
  if (compiler_picks_targets_) parts.push_back(this_node());
  for (const auto& [name, text] : payload_files()) parts.emplace_back(text);
  return std::string(codec::digest_hex(codec::digest_of(util::join(parts, "\n"))));
}

void Compilation::build(const util::Path& program) const {
  constexpr std::size_t kLinesShown = 15;
  const util::PendingOutput pending(program);
  // Not beside the program: hipcc passes its arguments through a shell, and would trip over an odd name.
  const util::ScratchFolder work;
  for (const auto& [name, text] : payload_files()) util::write_file(work.path() / name, text);
  std::vector<std::string> argv{compiler_};
  util::append(argv, flags_);
  util::append(argv, {work.path() / "selftest.hip", "-lpthread", "-o", work.path() / kProgramName});
  const util::Completed compiled = util::run({.argv = argv, .merge_errors = true});
  if (compiled.status != 0 || !is_there(work.path() / kProgramName)) {
    std::vector<std::string_view> lines = util::split(compiled.output, "\n");
    lines.resize(std::min(lines.size(), kLinesShown));
    throw util::Error(compiler_.string() + " could not compile the self-test", util::join(lines, "\n"));
  }
  std::filesystem::copy_file(work.path() / kProgramName, pending.path());
  pending.commit();
}

}  // namespace gfxstack::selftest
