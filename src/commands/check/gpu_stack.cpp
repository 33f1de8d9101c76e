#include "commands/check/gpu_stack.hpp"

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/bitsandbytes.hpp"
#include "commands/check/path_names.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {

using inventory::Node;
using rootfs::Environment;
using rootfs::linking_of;

class GpuStack::Builder {
 public:
  Builder(GpuStack& stack, const rootfs::System& system, const catalogue::Loading& loading)
      : stack_(stack), system_(system), loading_(loading) {}

  void run() {
    for (const Environment& environment : system_.environments) pass_over_bitsandbytes(environment);
    std::vector<const Node*> roots;
    std::ranges::copy_if(system_.inventory.notable(), std::back_inserter(roots),
                         [&](const Node* file) { return belongs(*file); });

    // Whoever needs a library decides how it is found, so users come before what they use. Among copies of one
    // library, the one on the search path comes first.
    std::set<std::string_view> needed;
    for (const Node* root : roots) needed.insert(linking_of(root)->needed.begin(), linking_of(root)->needed.end());
    std::vector<std::pair<std::tuple<bool, bool, bool, bool>, const Node*>> ordered;
    ordered.reserve(roots.size());
    for (const Node* root : roots)
      ordered.push_back({{!is_program(*root), loading_.rocm.has(root->name),
                          needed.contains(name_of(*root)) || needed.contains(root->name),
                          system_.loader.find(name_of(*root)) != root},
                         root});
    std::ranges::stable_sort(ordered, {}, [](const auto& each) { return each.first; });

    for (const Environment& environment : system_.environments)
      if (environment.has_rocm_torch()) base_process(environment);
    for (const auto& [order, root] : ordered) add_root(*root);
  }

 private:
  static bool is_program(const Node& file) {
    return linking_of(&file)->is_program() && !util::contains(file.name, ".so");
  }

  static std::string_view name_of(const Node& library) {
    const std::string& soname = linking_of(&library)->soname;
    return soname.empty() ? library.name : soname;
  }

  bool is_insisted_on(const Node& file) const {
    return system_.inventory.is_named(file) || (file.owner() != nullptr && file.owner()->is_component());
  }

  bool is_gpu_software(const Node& file) const {
    const binary::Linking* linking = linking_of(&file);
    const auto needs = [&](const catalogue::Stems& stems) {
      return std::ranges::any_of(linking->needed, [&](const std::string& name) { return stems.has(name); });
    };
    if (file.facts().binary.gpu_code.has_amd_code() || loading_.rocm.has(file.name) || needs(loading_.rocm) ||
        (file.owner() != nullptr && file.owner()->is_component()))
      return true;
    if (!needs(loading_.torch) && linking->wanted_symbols.empty()) return false;
    const Environment* environment = system_.environment_of(file);
    return environment != nullptr && environment->has_rocm_torch();
  }

  // A server often has no GPU code itself, and finds the library that has it through its own search path.
  bool starts_gpu_software(const Node& program) const {
    const binary::Linking& linking = *linking_of(&program);
    if (!is_program(program) || !(stack_.reach_.is_started(program) || linking.rpath || linking.runpath)) return false;
    return std::ranges::any_of(system_.loader.start(program).objects,
                               [&](const rootfs::Object& object) { return is_gpu_software(*object.file); });
  }

  bool belongs(const Node& file) const {
    if (linking_of(&file) == nullptr || stack_.is_passed_over(file)) return false;
    // If the entry point itself cannot load, nothing runs.
    const Node* first = system_.startup.program;
    if (first != nullptr && first->stored == file.stored && system_.loader.has_libc()) return true;
    if (!is_gpu_software(file)) return stack_.reach_.has(file) && starts_gpu_software(file);
    return is_insisted_on(file) || stack_.reach_.has(file) || !(is_test_or_sample(file) || is_in_build_tree(file));
  }

  bool is_optional(const Node& file, const Environment* environment) const {
    if (stack_.reach_.is_started(file)) return false;
    if (util::matches_any(loading_.optional_paths, file.path())) return true;
    if (is_insisted_on(file) || file.facts().binary.gpu_code.has_amd_code() || loading_.single.has(file.name))
      return false;
    // Wheels carry programs and libraries that their Python code never opens, and ROCm has many side tools.
    if (environment != nullptr) return is_program(file) || loading_.rocm.has(file.name);
    return file.owner() != nullptr || file.path().starts_with("/opt/rocm");
  }

  void pass_over_bitsandbytes(const Environment& environment) {
    const std::optional<Bitsandbytes> choice = choose_bitsandbytes(environment, system_.variables);
    if (!choice) return;
    for (const Node* build : choice->builds)
      if (build != choice->chosen && !system_.inventory.is_named(*build)) stack_.passed_over_.insert(build);
  }

  // What Python has loaded once it has imported torch.
  const rootfs::Process& base_process(const Environment& environment) {
    const auto [entry, is_new] = bases_.try_emplace(&environment);
    rootfs::Process& process = entry->second;
    if (!is_new) return process;
    if (linking_of(environment.interpreter) != nullptr) process = system_.loader.start(*environment.interpreter);
    for (const Node* folder : environment.path)
      for (const std::string& pattern : loading_.preloaded_folders)
        std::ranges::copy(system_.inventory.tree().glob(pattern, *folder),
                          std::back_inserter(process.fallback_folders));
    if (!environment.has_rocm_torch()) return process;
    for (const std::string& pattern : loading_.torch_opens)
      for (const Node* library : system_.inventory.tree().glob(pattern, *environment.torch->folder))
        if (linking_of(library) != nullptr) system_.loader.open(*library, process);
    if (process.objects.empty() || !process.objects.back().after_start) return process;
    stack_.run_by_torch_.emplace(&environment, stack_.runs_.size());
    record({.root = environment.torch->folder, .environment = &environment, .process = process});
    return process;
  }

  // A library that nothing here needs is opened by its path, unless it is a second copy of one that is found by name.
  bool is_second_copy(const Node& library, const Environment* environment) const {
    if (is_insisted_on(library) || is_program(library)) return false;
    if (loading_.rocm.has(library.name)) return loaded_stems_.contains(catalogue::library_stem(library.name));
    const Node* on_path = linking_of(&library)->soname.empty() || environment != nullptr
                              ? nullptr
                              : system_.loader.find(name_of(library));
    return on_path != nullptr && on_path->stored != library.stored;
  }

  void add_root(const Node& root) {
    if (stack_.run_of(root) != nullptr) return;
    const Environment* environment = system_.environment_of(root);
    if (is_second_copy(root, environment)) {
      stack_.passed_over_.insert(&root);
      return;
    }
    Run run{.root = &root, .environment = environment, .optional = is_optional(root, environment)};
    if (is_program(root)) {
      run.process = system_.loader.start(root);
    } else {
      if (environment != nullptr) run.process = base_process(*environment);
      run.first = run.process.objects.size();
      system_.loader.open(root, run.process);
    }
    record(std::move(run));
  }

  // What only a side tool loads is still judged for itself.
  void record(Run run) {
    for (std::size_t index = run.first; index < run.process.objects.size(); ++index) {
      const Node& file = *run.process.objects[index].file;
      if (run.optional && &file != run.root) continue;
      stack_.run_by_file_.emplace(file.stored, stack_.runs_.size());
      loaded_stems_.insert(catalogue::library_stem(file.name));
    }
    stack_.runs_.push_back(std::move(run));
  }

  GpuStack& stack_;
  const rootfs::System& system_;
  const catalogue::Loading& loading_;
  std::map<const Environment*, rootfs::Process> bases_;
  std::set<std::string_view> loaded_stems_;
};

GpuStack::GpuStack(const rootfs::System& system, const catalogue::Loading& loading) : reach_(system) {
  Builder(*this, system, loading).run();
}

const Run* GpuStack::run_of(const Node& file) const {
  const auto found = run_by_file_.find(file.stored);
  return found == run_by_file_.end() ? nullptr : &runs_[found->second];
}

const Run* GpuStack::run_of_torch(const Environment& environment) const {
  const auto found = run_by_torch_.find(&environment);
  return found == run_by_torch_.end() ? nullptr : &runs_[found->second];
}

}  // namespace gfxstack::check
