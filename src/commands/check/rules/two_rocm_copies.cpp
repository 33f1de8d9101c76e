#include <fmt/core.h>

#include <set>

#include "base/util/text.hpp"
#include "commands/check/load_problems.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;
using rootfs::Object;
using rootfs::Route;

std::string how_found(const Object& object, const rootfs::Process& process) {
  const std::string by = object.requester ? process.objects[*object.requester].file->path() : "";
  if (object.route == Route::opened) return "opened by its path";
  if (object.route == Route::full_path) return "named in full by " + by;
  return fmt::format("needed as {} by {}{}", object.name, by,
                     object.route == Route::library_path ? " and found through LD_LIBRARY_PATH" : "");
}

// The wheel's own copy, which its Python code and Triton open by path whatever the loader found.
const Node* copy_beaten_by_variable(const Object& object, const Run& run, const Subject& subject) {
  if (object.route != Route::library_path || run.environment == nullptr) return nullptr;
  for (const std::string& folder : subject.system.loader.runpath_of(run.process.objects[*object.requester])) {
    const Node* own = subject.inventory.tree().find(folder + "/" + object.name);
    if (rootfs::linking_of(own) != nullptr && run.environment->holds(*own))
      return own->stored == object.file->stored ? nullptr : own;
  }
  return nullptr;
}

void check_two_rocm_copies(const Subject& subject, Findings& findings) {
  const catalogue::Loading& loading = subject.knowledge.loading;
  std::set<std::pair<const Node*, const Node*>> reported;
  const auto report = [&](const Run& run, const Node* a, const Node* b, const std::string& message) {
    if (!run.role.is_needed() || !reported.insert(std::minmax(a, b)).second) return;
    findings.add(loading.single.has(a->name) ? Severity::error : Severity::warning, message, {b, a}).subjects = {
        std::string(catalogue::library_stem(a->name))};
  };
  for (const Run& run : subject.stack.runs()) {
    std::map<std::string_view, const Object*> by_stem;
    for (const Object& object : run.process.objects) {
      const std::string_view stem = catalogue::library_stem(object.file->name);
      if (!loading.rocm.has(stem)) continue;
      if (const Object* first = by_stem.emplace(stem, &object).first->second; first != &object)
        report(run, first->file, object.file,
               fmt::format("one process would load two copies of {}: {} ({}) and {} ({})", stem, first->file->path(),
                           how_found(*first, run.process), object.file->path(), how_found(object, run.process)));
      if (const Node* own = loading.single.has(stem) ? copy_beaten_by_variable(object, run, subject) : nullptr)
        report(run, own, object.file,
               fmt::format("LD_LIBRARY_PATH gives {} in place of the wheel's own {}, which is still opened by its path",
                           object.file->path(), own->path()));
    }
  }
}

}  // namespace

extern const Rule two_rocm_copies{
    .id = "two-rocm-copies",
    .summary = "one process would load two copies of a ROCm library",
    .why =
        "Each copy of HIP keeps its own devices, contexts and streams. Passing one of those to the other copy gives "
        "HIP error 709, or results that depend on the order of imports. Two copies on disk are harmless.",
    .remedy = "build everything against one ROCm, and keep any other off the search paths",
    .bad =
        "/app program needs=/a/libamdhip64.so.7,libamdhip64.so runpath=/b\n/a/libamdhip64.so.7 elf\n/b/libamdhip64.so "
        "elf",
    .good = "/app program needs=libamdhip64.so runpath=/b\n/a/libamdhip64.so.7 elf\n/b/libamdhip64.so elf",
    .check = check_two_rocm_copies,
};

}  // namespace gfxstack::check
