#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/triton.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

bool has_file(const Subject& subject, std::string_view name, const std::string& pattern = "*") {
  return std::ranges::any_of(subject.inventory.files(), [&](const Node* file) {
    return file->name == name && util::glob_match(pattern, file->path());
  });
}

void check_miopen(const Row& row, const Subject& subject, Findings& findings) {
  std::vector<std::string> absent;
  if (!has_file(subject, "limits", "*/c++/*")) absent.emplace_back("the C++ standard headers");
  if (!has_file(subject, "rocrand_xorwow.h")) absent.emplace_back("rocRAND's headers");
  if (absent.empty()) return;
  Finding& finding = findings.add(Severity::warning,
                                  fmt::format("{} compiles kernels at run time, and some releases need {} for that",
                                              row.title(), util::join_words(absent, "and")),
                                  {row.data[0].library});
  finding.subjects = absent;
  finding.help = "install the packages that hold them, such as libstdc++-dev and rocrand-dev";
}

void check_triton(const rootfs::Environment& environment, const Subject& subject, Findings& findings) {
  const inventory::Tree& tree = subject.inventory.tree();
  const rootfs::Variables& variables = subject.system.variables;
  const Node* module = environment.find_module("triton");
  const std::vector<const inventory::Package*> tritons = tritons_of(environment, subject.knowledge.torch_family);
  if (module == nullptr || tritons.size() != 1 || tree.find("backends/amd", module) == nullptr) return;

  std::vector<std::string> absent;
  std::vector<std::string> compilers{"gcc", "clang"};
  if (!variables["CC"].empty()) compilers = {std::string(variables["CC"])};
  if (rootfs::find_on_path(compilers, tree, variables).file == nullptr) absent.emplace_back("a C compiler");
  if (!has_file(subject, "Python.h", "*/python" + environment.version + "*")) absent.emplace_back("Python.h");
  // From 3.4 on the linker is built in.
  const auto exists = [&](const std::string& path) { return !path.empty() && tree.find(path, module) != nullptr; };
  const std::array<std::string, 4> linkers{std::string(variables["TRITON_HIP_LLD_PATH"]),
                                           "backends/amd/llvm/bin/ld.lld", "/opt/rocm/llvm/bin/ld.lld",
                                           "/usr/bin/ld.lld"};
  if (util::Version(tritons[0]->id.version) < util::Version("3.4") && std::ranges::none_of(linkers, exists))
    absent.emplace_back("ld.lld");
  if (absent.empty()) return;
  findings
      .add(Severity::warning,
           fmt::format("{} needs {} to compile a kernel", tritons[0]->title(), util::join_words(absent, "and")),
           {tritons[0]->metadata})
      .subjects = absent;
}

void check_hipcc(const Subject& subject, Findings& findings) {
  for (const Node* file : subject.code.compilers()) {
    if (file->facts().setting("compiler") != "hipcc" || has_file(subject, "hipcc")) continue;
    findings
        .add(Severity::warning,
             fmt::format("{} calls hipcc to compile kernels at run time, and there is none", file->owner()->title()),
             {file}, "install hipcc and HIP's headers in the image, unless that package is not used on the GPU")
        .subjects = {"hipcc"};
  }
}

void check_run_time_compiler_tools(const Subject& subject, Findings& findings) {
  // Anything less than a root can count on the system around it.
  if (!subject.inventory.artifact().is_image && !subject.system.loader.has_libc()) return;
  check_hipcc(subject, findings);
  for (const Row& row : subject.code.rows())
    if (row.counts() && !row.data.empty() && row.library->data->layout == catalogue::KernelData::Layout::miopen)
      check_miopen(row, subject, findings);
  for (const rootfs::Environment& environment : subject.system.environments)
    if (subject.is_for_rocm(environment)) check_triton(environment, subject, findings);
}

}  // namespace

extern const Rule run_time_compiler_tools{
    .id = "run-time-compiler-tools",
    .summary = "MIOpen, Triton or other software lacks what it needs to compile kernels at run time",
    .why =
        "Headers, a C compiler and a linker look like build-time leftovers, so they often get removed. The image "
        "starts, and fails at the first convolution or compiled kernel.",
    .remedy = "keep them in the image: gcc and the Python headers for Triton, and ld.lld before Triton 3.4",
    .bad = "/opt/rocm/lib/libMIOpen.so.1 elf",
    .good = "/opt/rocm/lib/libMIOpen.so.1 elf\n/usr/include/c++/12/limits\n/opt/rocm/include/rocrand/rocrand_xorwow.h",
    .check = check_run_time_compiler_tools,
};

}  // namespace gfxstack::check
