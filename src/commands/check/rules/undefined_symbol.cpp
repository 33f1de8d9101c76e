#include <fmt/core.h>

#include <cxxabi.h>
#include <memory>
#include <set>
#include <unordered_set>

#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/load_problems.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

std::string readable(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  const std::string_view text = plain ? plain.get() : "";
  return plain ? fmt::format("{} ({})", symbol, text.substr(0, text.find('('))) : symbol;
}

bool exports(const Node* file, const std::string& symbol) {
  return std::ranges::binary_search(rootfs::linking_of(file)->exported_symbols, binary::symbol_hash(symbol));
}

// A package may have opened any of its own libraries globally, so their symbols count as well as those of the process.
std::map<const inventory::Package*, std::unordered_set<std::uint64_t>> symbols_by_package(const Subject& subject) {
  std::map<const inventory::Package*, std::unordered_set<std::uint64_t>> symbols;
  for (const Run& run : subject.stack.runs())
    if (const binary::Linking* linking = rootfs::linking_of(run.root);
        linking != nullptr && run.root->owner() != nullptr)
      symbols[run.root->owner()].insert(linking->exported_symbols.begin(), linking->exported_symbols.end());
  return symbols;
}

void check_extensions(const Subject& subject, Findings& findings) {
  struct Lack {
    LoadProblem problem;
    std::set<std::string> symbols;
  };
  std::map<const inventory::Package*, Lack> by_package;
  auto own_symbols = symbols_by_package(subject);
  for (const Run& run : subject.stack.runs()) {
    // A library that was not found might have had them.
    const auto could_have_them = [&](const rootfs::Unresolved& missing) {
      const catalogue::Loading& loading = subject.knowledge.loading;
      return loading.torch.has(missing.name) || util::contains(missing.name, "smi");
    };
    if (std::ranges::any_of(run.process.unresolved, could_have_them) ||
        is_cuda_extension(run, subject.knowledge.loading))
      continue;
    const bool has_torch = run.environment != nullptr && run.environment->has_rocm_torch() &&
                           subject.stack.run_of_torch(*run.environment) != nullptr;
    const bool has_smi = std::ranges::any_of(
        run.process.objects, [](const rootfs::Object& object) { return object.file->name.starts_with("libamd_smi"); });
    std::vector<const Node*> files;
    for (const rootfs::Object& object : run.process.objects)
      if (!object.linking().exported_symbols.empty()) files.push_back(object.file);
    for (const rootfs::Object& object : std::span(run.process.objects).subspan(run.first)) {
      for (const std::string& symbol : object.linking().wanted_symbols) {
        if (!(symbol.starts_with("amdsmi_") ? has_smi : has_torch)) continue;
        if (own_symbols[run.root->owner()].contains(binary::symbol_hash(symbol)) ||
            std::ranges::any_of(files, [&](const Node* file) { return exports(file, symbol); }))
          continue;
        by_package[object.file->owner()].problem.add(run, *object.file);
        by_package[object.file->owner()].symbols.insert(symbol);
      }
    }
  }
  for (const auto& [package, lack] : by_package) {
    const std::string& symbol = *lack.symbols.begin();
    const rootfs::Environment* environment = lack.problem.run->environment;
    findings
        .add(lack.problem.severity,
             fmt::format("{} {} that {} does not have, such as {}", lack.problem.who(subject, "need"),
                         util::count_of(lack.symbols.size(), "symbol"),
                         symbol.starts_with("amdsmi_") ? "libamd_smi" : "torch " + environment->torch->version,
                         readable(symbol)),
             lack.problem.files)
        .subjects.assign(lack.symbols.begin(), lack.symbols.end());
  }
}

// The wrapper tries ROCm's folder, then the search path, then its own.
const Node* smi_library(const Node& module, const Subject& subject) {
  const inventory::Tree& tree = subject.inventory.tree();
  for (const char* variable : {"ROCM_HOME", "ROCM_PATH"})
    if (const Node* file = tree.find(std::string(subject.system.variables[variable]) + "/lib/libamd_smi.so");
        file != nullptr && subject.system.variables.has(variable))
      return file;
  for (const Node* file : {tree.find("libamd_smi.so", &module), subject.system.loader.find("libamd_smi.so"),
                           tree.find("/opt/rocm/lib/libamd_smi.so")})
    if (file != nullptr) return file;
  return nullptr;
}

void check_smi_wrapper(const rootfs::Environment& environment, const Subject& subject, Findings& findings) {
  const Node* module = environment.find_module("amdsmi");
  const Node* wrapper = module == nullptr ? nullptr : module->child("amdsmi_wrapper.py");
  const Node* library = wrapper == nullptr ? nullptr : smi_library(*module, subject);
  if (rootfs::linking_of(library) == nullptr) return;
  std::vector<std::string> absent;
  for (const inventory::Setting& function : wrapper->facts().settings)
    if (!exports(library, function.value)) absent.push_back(function.value);
  if (absent.empty()) return;
  Finding& finding = findings.add(
      Severity::error,
      fmt::format("the amdsmi package is newer than {}, which lacks {}", library->path(), util::some_of(absent, 2)),
      {wrapper, library});
  finding.subjects = absent;
  finding.help = "install the amdsmi that comes with this ROCm, from its share/amd_smi folder";
}

void check_undefined_symbol(const Subject& subject, Findings& findings) {
  check_extensions(subject, findings);
  for (const rootfs::Environment& environment : subject.system.environments)
    check_smi_wrapper(environment, subject, findings);
}

}  // namespace

extern const Rule undefined_symbol{
    .id = "undefined-symbol",
    .summary = "an extension was built against another torch, or amdsmi against another ROCm",
    .why = "torch's C++ interface changes with every release, and the import fails with \"undefined symbol\".",
    .remedy = "build it against the image's own torch, with --no-build-isolation",
    .bad =
        "torch /site 2.9.1 hip=6.4\n/site/torch/lib/libc10.so soname=libc10.so exports=_ZN3c103newEv\n/site/ops/_C.so "
        "needs=libc10.so "
        "wants=_ZN3c103oldEv",
    .good =
        "torch /site 2.9.1 hip=6.4\n/site/torch/lib/libc10.so soname=libc10.so exports=_ZN3c103newEv\n/site/ops/_C.so "
        "needs=libc10.so "
        "wants=_ZN3c103newEv",
    .check = check_undefined_symbol,
};

}  // namespace gfxstack::check
