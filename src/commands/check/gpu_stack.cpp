#include "commands/check/gpu_stack.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/check/bitsandbytes.hpp"
#include "commands/check/path_names.hpp"
#include "commands/check/roles.hpp"
#include "commands/check/symbols.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {

using inventory::Node;
using rootfs::Environment;
using rootfs::linking_of;

// So many programs of a folder are tried as the host of a plug-in.
constexpr std::size_t kMostHosts = 64;

class GpuStack::Builder {
 public:
  Builder(GpuStack& stack, const rootfs::System& system, const Knowledge& knowledge)
      : stack_(stack), system_(system), knowledge_(knowledge), loading_(knowledge.loading) {}

  void run() {
    for (const Environment& environment : system_.environments) pass_over_bitsandbytes(environment);
    find_ways_to_gpu();
    std::vector<const Node*> roots;
    std::ranges::copy_if(system_.inventory.notable(), std::back_inserter(roots),
                         [&](const Node* file) { return belongs(*file); });
    for (const Node*& root : roots)
      if (const Node* preferred = preferred_copy(*root); preferred != nullptr && preferred->stored == root->stored)
        root = preferred;

    // Whoever needs a library decides how it is found, so users come before what they use. Among copies of one
    // library, the one on the search path comes first.
    std::set<std::string_view> needed;
    for (const Node* root : roots) needed.insert(linking_of(root)->needed.begin(), linking_of(root)->needed.end());
    std::vector<std::pair<std::tuple<bool, bool, bool, bool>, const Node*>> ordered;
    ordered.reserve(roots.size());
    for (const Node* root : roots)
      ordered.push_back(
          {{!is_program(*root), loading_.rocm.has(root->name),
            needed.contains(name_of(*root)) || needed.contains(root->name), preferred_copy(*root) != root},
           root});
    std::ranges::stable_sort(ordered, {}, [](const auto& each) { return each.first; });

    for (const Environment& environment : system_.environments)
      if (environment.has_rocm_torch()) base_process(environment);
    for (const auto& [order, root] : ordered) add_root(*root);
    raise_only_ways(stack_.runs_, loading_);
  }

 private:
  static std::string_view name_of(const Node& library) {
    const std::string& soname = linking_of(&library)->soname;
    return soname.empty() ? library.name : soname;
  }

  bool is_insisted_on(const Node& file) const { return check::is_insisted_on(file, system_.inventory); }

  // Returns the file that would be loaded under the library's name.
  const Node* preferred_copy(const Node& library) {
    if (const Environment* environment = system_.environment_of(library))
      for (const Node* folder : base_process(*environment).preferred_folders)
        if (const Node* found = system_.inventory.tree().find(library.name, folder)) return found;
    return system_.loader.find(name_of(library));
  }

  void find_ways_to_gpu() {
    std::multimap<std::string_view, std::string_view> users;
    std::vector<std::string_view> open;
    for (const Node* file : system_.inventory.notable()) {
      if (linking_of(file) == nullptr || is_program(*file)) continue;
      for (const std::string& name : linking_of(file)->needed) users.emplace(name, name_of(*file));
      if (file->facts().binary.gpu_code.has_amd_code()) open.push_back(name_of(*file));
    }
    while (!open.empty()) {
      const std::string_view name = open.back();
      open.pop_back();
      if (!leading_to_gpu_.insert(name).second) continue;
      for (auto [user, end] = users.equal_range(name); user != end; ++user) open.push_back(user->second);
    }
  }

  bool is_gpu_software(const Node& file) const {
    if (uses_rocm(file, loading_) || (file.owner() != nullptr && file.owner()->is_component())) return true;
    const binary::Linking& linking = *linking_of(&file);
    const bool is_extension = util::contains(file.name, ".cpython-") || util::contains(file.name, ".abi3.");
    if (is_extension &&
        std::ranges::any_of(linking.needed, [&](const std::string& name) { return leading_to_gpu_.contains(name); }))
      return true;
    const Environment* environment = system_.environment_of(file);
    return environment != nullptr && environment->has_rocm_torch() &&
           (std::ranges::any_of(linking.needed, [&](const std::string& name) { return loading_.torch.has(name); }) ||
            std::ranges::any_of(util::split(linking.wanted_symbols, "\n"), is_symbol_of_torch));
  }

  // A server often has no GPU code itself, and finds the library that has it through its own search path.
  bool starts_gpu_software(const Node& program) const {
    const binary::Linking& linking = *linking_of(&program);
    const auto leads_to_gpu = [&](const std::string& name) { return leading_to_gpu_.contains(name); };
    if (!is_program(program)) return false;
    if (std::ranges::any_of(linking.needed, leads_to_gpu))
      return program.owner() == nullptr || stack_.reach_.is_started(program) || linking.rpath || linking.runpath;
    if (!stack_.reach_.is_started(program) && !linking.rpath && !linking.runpath) return false;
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

  void pass_over_bitsandbytes(const Environment& environment) {
    for (const Node* build : unused_builds_of_bitsandbytes(environment, system_))
      if (!system_.inventory.is_named(*build)) stack_.passed_over_.insert(build);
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
    if (system_.inventory.tree().glob("lib/libamdhip64*.so*", *environment.torch->folder).empty())
      for (const std::string& pattern : loading_.sdk_folders)
        for (const Node* folder : environment.path)
          util::append(process.preferred_folders, system_.inventory.tree().glob(pattern, *folder));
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
    Run run{.root = &root, .environment = environment, .role = role_of_root(root, system_, stack_.reach_, knowledge_)};
    if (is_program(root)) {
      run.process = system_.loader.start(root, private_folders_of(root));
    } else {
      open_on(environment != nullptr ? base_process(*environment)
                                     : rootfs::Process{.preferred_folders = private_folders_of(root)},
              run);
      if (const rootfs::Process* host = environment == nullptr ? host_of(run) : nullptr) open_on(*host, run);
    }
    record(std::move(run));
  }

  void open_on(rootfs::Process process, Run& run) const {
    run.process = std::move(process);
    run.first = run.process.objects.size();
    system_.loader.open(*run.root, run.process);
  }

  std::vector<const Node*> private_folders_of(const Node& file) const {
    for (const Node* folder = file.parent; folder != nullptr; folder = folder->parent)
      if (util::matches_any(loading_.private_folders, folder->path())) return {file.parent, folder};
    return {};
  }

  // A plug-in need not find a library that its host has loaded already. The host lies beside it or one folder up.
  const rootfs::Process* host_of(const Run& run) {
    if (run.process.unresolved.empty()) return nullptr;
    for (const Node* folder : {run.root->parent, run.root->parent->parent}) {
      if (folder == nullptr) continue;
      const auto [entry, is_new] = programs_by_folder_.try_emplace(folder);
      if (is_new)
        for (const auto& [name, file] : folder->children)
          if (is_program(*file) && entry->second.size() < kMostHosts)
            entry->second.push_back(system_.loader.start(*file));
      for (const rootfs::Process& host : entry->second)
        for (const rootfs::Unresolved& missing : run.process.unresolved)
          if (host.find(missing.name) != nullptr && host.find(name_of(*run.root)) == nullptr) return &host;
    }
    return nullptr;
  }

  // What only a plug-in or a side tool loads is still judged for itself.
  void record(Run run) {
    for (std::size_t index = run.first; index < run.process.objects.size(); ++index) {
      const Node& file = *run.process.objects[index].file;
      if (!run.role.is_needed() && &file != run.root) continue;
      stack_.run_by_file_.emplace(file.stored, stack_.runs_.size());
      loaded_stems_.insert(catalogue::library_stem(file.name));
    }
    stack_.runs_.push_back(std::move(run));
  }

  GpuStack& stack_;
  const rootfs::System& system_;
  const Knowledge& knowledge_;
  const catalogue::Loading& loading_;
  std::set<std::string_view> leading_to_gpu_;  // the names of libraries with GPU software among all that they need
  std::map<const Node*, std::vector<rootfs::Process>> programs_by_folder_;
  std::map<const Environment*, rootfs::Process> bases_;
  std::set<std::string_view> loaded_stems_;
};

bool is_program(const Node& file) {
  return linking_of(&file) != nullptr && linking_of(&file)->is_program() && !util::contains(file.name, ".so");
}

bool uses_rocm(const Node& file, const catalogue::Loading& loading) {
  return file.facts().binary.gpu_code.has_amd_code() || loading.rocm.has(file.name) ||
         std::ranges::any_of(linking_of(&file)->needed,
                             [&](const std::string& name) { return loading.rocm.has(name); });
}

GpuStack::GpuStack(const rootfs::System& system, const Knowledge& knowledge) : reach_(system) {
  Builder(*this, system, knowledge).run();
}

const Node& GpuStack::as_loaded(const Node& file) const {
  const Run* run = file.is_file() && file.stored->names > 1 ? run_of(file) : nullptr;
  return run == nullptr ? file : *run->process.objects[run->process.by_file.at(file.stored)].file;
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
