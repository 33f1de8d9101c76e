#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/load_problems.hpp"
#include "commands/check/symbols.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

bool exports(const Node* file, const std::string& symbol) {
  return std::ranges::binary_search(rootfs::linking_of(file)->exported_symbols, binary::symbol_hash(symbol));
}

struct WantedSymbol {
  explicit WantedSymbol(std::string_view line)
      : has_version(line.ends_with('@')), name(line.substr(0, line.find('@'))) {}

  bool has_version;  // so the file was linked to a library that had it
  std::string_view name;
};

// The symbols that one package, or the files of none, lack for one reason.
struct Lack {
  LoadProblem problem;
  std::set<std::string> symbols;
  std::string example;            // the first that was met at its worst
  const Node* definer = nullptr;  // a file that has the example, but is not loaded
  const Node* loaded = nullptr;   // the copy of that library that is
};

class SymbolJudge {
 public:
  explicit SymbolJudge(const Subject& subject) : subject_(subject), loading_(subject.knowledge.loading) {
    for (const Run& run : subject.stack.runs())
      for (const rootfs::Object& object : std::span(run.process.objects).subspan(run.first))
        if (is_judged(*object.file, run) && judged_.insert(object.file).second)
          for (const std::string_view line : util::split(object.linking().wanted_symbols, "\n"))
            definers_.try_emplace(binary::symbol_hash(WantedSymbol(line).name));
    for (const Node* file : subject.inventory.notable())
      if (const binary::Linking* linking = rootfs::linking_of(file))
        for (const std::uint32_t hash : linking->exported_symbols)
          if (const auto found = definers_.find(hash); found != definers_.end()) found->second.push_back(file);
  }

  std::map<std::pair<std::string, bool>, Lack> run() {
    for (const Run& run : subject_.stack.runs())
      if (!is_cuda_extension(run, loading_)) judge_run(run);
    return std::move(lacks_);
  }

 private:
  // System libraries are left alone: some have symbols that only a rare caller supplies.
  bool is_judged(const Node& file, const Run& run) const {
    return &file == run.root || uses_rocm(file, loading_) ||
           (run.environment != nullptr && run.environment->holds(file));
  }

  void judge_run(const Run& run) {
    const rootfs::Process& process = run.process;
    if (std::ranges::any_of(process.objects, [](const rootfs::Object& each) { return !each.linking().lists_symbols; }))
      return;
    // A library that was not found might have had the symbols, but only torch's own would have torch's.
    const bool is_whole = process.unresolved.empty() && subject_.system.loader.has_libc();
    const bool has_torch = run.environment != nullptr && subject_.stack.run_of_torch(*run.environment) != nullptr &&
                           std::ranges::none_of(process.unresolved, [&](const rootfs::Unresolved& missing) {
                             return loading_.torch.has(missing.name);
                           });
    const bool has_smi = std::ranges::any_of(
        process.objects, [](const rootfs::Object& object) { return object.file->name.starts_with("libamd_smi"); });
    for (const rootfs::Object& object : std::span(process.objects).subspan(run.first)) {
      if (!judged_.contains(object.file)) continue;
      for (const std::string_view line : util::split(object.linking().wanted_symbols, "\n")) {
        const WantedSymbol symbol(line);
        if (is_whole || (has_torch && is_symbol_of_torch(symbol.name)) ||
            (has_smi && symbol.name.starts_with("amdsmi_")))
          judge_symbol(symbol, *object.file, run);
      }
    }
  }

  static const Node* loaded_copy_of(const Node& library, const Run& run) {
    for (const rootfs::Object& object : run.process.objects)
      if (catalogue::library_stem(object.file->name) == catalogue::library_stem(library.name) &&
          object.file->name.starts_with("lib"))
        return object.file;
    return nullptr;
  }

  // Python code may have opened any library of its environment with RTLD_GLOBAL, and all that such a one needs. The
  // host of any other plug-in is not known, so whatever has the symbol may be in it.
  bool may_be_loaded_first(const Node& definer, const Run& run) const {
    if (run.environment == nullptr) return !is_program(*run.root);
    const Run* other = subject_.stack.run_of(definer);
    return !is_program(*run.root) &&
           (run.environment->holds(definer) || (other != nullptr && other->environment == run.environment));
  }

  void judge_symbol(const WantedSymbol& symbol, const Node& user, const Run& run) {
    const std::vector<const Node*>& definers = definers_.at(binary::symbol_hash(symbol.name));
    const auto is_loaded = [&](const Node* file) { return run.process.by_file.contains(file->stored); };
    if (std::ranges::any_of(definers, is_loaded) || util::matches_any(loading_.assumed_symbols, symbol.name)) return;
    const Node* definer = definers.empty() ? nullptr : definers[0];
    const Node* loaded = nullptr;
    for (const Node* each : definers) {
      const Node* copy = loaded_copy_of(*each, run);
      if (copy == nullptr && !symbol.has_version && may_be_loaded_first(*each, run)) return;
      if (copy != nullptr && loaded == nullptr) std::tie(definer, loaded) = std::pair(each, copy);
    }
    // The program that opens a library may come from outside the image, and have the symbol itself.
    const bool is_certain =
        symbol.has_version || loaded != nullptr || run.process.has_program || run.environment != nullptr;
    Lack& lack = lacks_[{user.owner() == nullptr ? user.parent->path() : user.owner()->title(),
                         is_symbol_of_torch(symbol.name)}];
    const Run* worst = lack.problem.run;
    const Severity severity = lack.problem.severity;
    lack.problem.add(run, user, is_certain ? Severity::error : Severity::warning);
    lack.symbols.emplace(symbol.name);
    if (worst == nullptr || lack.problem.severity < severity)
      std::tie(lack.example, lack.definer, lack.loaded) = std::tuple(symbol.name, definer, loaded);
  }

  const Subject& subject_;
  const catalogue::Loading& loading_;
  std::set<const Node*> judged_;
  std::unordered_map<std::uint32_t, std::vector<const Node*>> definers_;
  std::map<std::pair<std::string, bool>, Lack> lacks_;
};

void report_lack(const Lack& lack, const Subject& subject, Findings& findings) {
  const rootfs::Environment* environment = lack.problem.run->environment;
  const bool is_torchs = is_symbol_of_torch(lack.example) && environment != nullptr && environment->torch;
  const std::string lacking = is_torchs                ? "torch " + environment->torch->version + " does not have"
                              : lack.loaded != nullptr ? lack.loaded->path() + " does not have"
                              : lack.example.starts_with("amdsmi_") ? "libamd_smi does not have"
                                                                    : "no loaded library has";
  std::string message =
      fmt::format("{} {} that {}, such as {}", lack.problem.who(subject, "need"),
                  util::count_of(lack.symbols.size(), "symbol"), lacking, readable_symbol(lack.example));
  if (lack.definer != nullptr) message += fmt::format("; {} has it, but would not be loaded", lack.definer->path());
  Finding& finding = lack.problem.report(message, findings);
  finding.subjects.assign(lack.symbols.begin(), lack.symbols.end());
  if (is_torchs) {
    finding.help = "build it against the image's own torch, with --no-build-isolation";
  } else if (lack.loaded != nullptr) {
    finding.help = fmt::format("put {} before {} on the search path, or take the second off it",
                               lack.definer->parent->path(), lack.loaded->parent->path());
  } else if (lack.definer != nullptr) {
    finding.help = fmt::format("link it to {}, or name that library in LD_PRELOAD", lack.definer->name);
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
  for (const auto& [key, lack] : SymbolJudge(subject).run()) report_lack(lack, subject, findings);
  for (const rootfs::Environment& environment : subject.system.environments)
    check_smi_wrapper(environment, subject, findings);
}

}  // namespace

extern const Rule undefined_symbol{
    .id = "undefined-symbol",
    .summary = "a file of the GPU stack needs a symbol that no loaded library defines",
    .why =
        "The import or the first call fails with \"undefined symbol\". The file was built against another torch or "
        "another release of a library, the search path mixes two ROCm installations, or the file was linked without a "
        "library that it uses.",
    .remedy = "install the libraries that it was built with, or rebuild it against those that are there",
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
