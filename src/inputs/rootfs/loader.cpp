#include "inputs/rootfs/loader.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::rootfs {
namespace {

constexpr std::string_view kLibc = "libc.so.6";

// These are compiled into the loader, and differ between distributions. Where the C library is tells which.
std::vector<std::string> default_folders_of(const inventory::Tree& tree) {
  for (const std::string triple : {"x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu"})
    for (const std::string folder : {"/lib/", "/usr/lib/"})
      if (tree.find(folder + triple) != nullptr) return {"/lib/" + triple, "/usr/lib/" + triple, "/lib", "/usr/lib"};
  if (tree.find("/lib64/libc.so.6") != nullptr || tree.find("/usr/lib64/libc.so.6") != nullptr)
    return {"/lib64", "/usr/lib64"};
  return {"/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

std::size_t add(Object object, Process& process) {
  const auto [same, is_new] = process.by_file.try_emplace(object.file->stored, process.objects.size());
  const std::size_t index = same->second;
  if (!object.name.empty()) process.by_name.emplace(object.name, index);
  if (!is_new) return index;
  if (!object.linking().soname.empty()) process.by_name.emplace(object.linking().soname, index);
  process.has_rpath = process.has_rpath || object.linking().rpath;
  process.objects.push_back(std::move(object));
  return index;
}

}  // namespace

const binary::Linking* linking_of(const Node* file) {
  return file != nullptr && file->is_file() && file->facts().binary.linking ? &*file->facts().binary.linking : nullptr;
}

const Object* Process::find(std::string_view name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : &objects[found->second];
}

Loader::Loader(const inventory::Tree& tree, const Variables& variables, const Node& start_folder,
               std::vector<const Node*> script_folders)
    : tree_(tree),
      variables_(variables),
      start_folder_(start_folder.path()),
      script_folders_(std::move(script_folders)),
      default_folders_(default_folders_of(tree)) {
  if (const Node* cache = tree.find("/etc/ld.so.cache"))
    for (const inventory::Setting& entry : cache->facts().settings) cache_.emplace(entry.key, entry.value);
  libc_ = find(kLibc);
}

util::Version Loader::glibc_version() const {
  constexpr std::string_view kPrefix = "GLIBC_";
  util::Version newest;
  if (libc_ != nullptr)
    for (const std::string& version : linking_of(libc_)->defined_versions)
      if (version.starts_with(kPrefix)) newest = std::max(newest, util::Version(version.substr(kPrefix.size())));
  return newest;
}

std::vector<std::string> Loader::expand(std::string_view list, const Node* origin) const {
  const std::vector<std::pair<std::string, std::string>> tokens{{"ORIGIN", origin == nullptr ? "" : origin->path()},
                                                                {"LIB", default_folders_[0].substr(1)},
                                                                {"PLATFORM", "x86_64"}};
  std::vector<std::string> folders;
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const std::size_t end = std::min(list.find(':', start), list.size());
    std::string folder(list.substr(start, end - start));
    start = end + 1;
    for (const auto& [token, value] : tokens)
      if (util::contains(folder, "$"))
        folder = util::replace_all(util::replace_all(folder, "${" + token + "}", value), "$" + token, value);
    // An empty element is the current folder. Some images find their libraries only through one.
    folders.push_back(folder.starts_with('/') ? std::move(folder) : start_folder_ + "/" + folder);
  }
  return folders;
}

std::vector<std::string> Loader::runpath_of(const Object& object) const {
  return expand(object.linking().runpath.value_or(""), object.origin);
}

std::vector<Loader::Place> Loader::places_for(const Process& process, std::optional<std::size_t> requester) const {
  std::vector<Place> places;
  const auto append = [&](std::vector<std::string> folders, Route route) {
    for (std::string& folder : folders) places.push_back({std::move(folder), route});
  };
  const auto append_rpath = [&](const Object& object) {
    append(expand(object.linking().rpath.value_or(""), object.origin), Route::rpath);
  };
  const Object* program = process.has_program ? process.objects.data() : nullptr;
  // An RPATH is handed down to all that its holder needs, but a RUNPATH turns that off, and is not handed down.
  if (requester && process.has_rpath && !process.objects[*requester].linking().runpath) {
    for (auto each = requester; each; each = process.objects[*each].requester) append_rpath(process.objects[*each]);
    if (program != nullptr) append_rpath(*program);
  }
  append(expand(util::replace_all(variables_["LD_LIBRARY_PATH"], ";", ":"),
                program != nullptr ? program->origin : nullptr),
         Route::library_path);
  if (requester) append(runpath_of(process.objects[*requester]), Route::runpath);
  return places;
}

std::vector<std::string> Loader::folders_for(const Process& process, std::size_t requester) const {
  std::vector<std::string> folders;
  for (Place& place : places_for(process, requester)) folders.push_back(std::move(place.folder));
  return folders;
}

// A file for another processor is passed over. `machine` 0 takes any.
std::optional<Object> Loader::at_path(std::string_view path, std::uint16_t machine, Route route) const {
  const Node* folder = tree_.find(util::parent_path(path));
  const Node* file = folder == nullptr ? nullptr : tree_.find(util::base_name(path), folder);
  const binary::Linking* linking = linking_of(file);
  if (linking == nullptr || (machine != 0 && linking->machine != machine)) return std::nullopt;
  return Object{.file = file, .origin = folder, .route = route};
}

std::optional<Object> Loader::search(const std::string& name, const Process& process,
                                     std::optional<std::size_t> requester) const {
  const Object* asking = requester ? &process.objects[*requester] : nullptr;
  const std::uint16_t machine = asking != nullptr ? asking->linking().machine : 0;
  if (util::contains(name, "/")) {
    const std::vector<std::string> path = expand(name, asking != nullptr ? asking->origin : nullptr);
    return path.empty() ? std::nullopt : at_path(path[0], machine, Route::full_path);
  }
  for (const Node* folder : process.preferred_folders)
    if (auto found = at_path(folder->path() + "/" + name, machine, Route::fallback)) return found;
  for (const Place& place : places_for(process, requester))
    if (auto found = at_path(place.folder + "/" + name, machine, place.route)) return found;

  const bool skips_defaults = asking != nullptr && asking->linking().skips_default_folders;
  for (auto [entry, end] = cache_.equal_range(name); entry != end; ++entry) {
    const auto holds_it = [path = entry->second](const std::string& folder) { return path.starts_with(folder + "/"); };
    if (skips_defaults && std::ranges::any_of(default_folders_, holds_it)) continue;
    if (auto found = at_path(entry->second, machine, Route::cache)) return found;
  }
  for (const std::string& folder : default_folders_)
    if (auto found = skips_defaults ? std::nullopt : at_path(folder + "/" + name, machine, Route::default_folder))
      return found;
  for (const Node* folder : process.fallback_folders)
    if (auto found = at_path(folder->path() + "/" + name, machine, Route::fallback)) return found;
  for (const Node* folder : script_folders_)
    if (auto found = at_path(folder->path() + "/" + name, machine, Route::fallback)) return found;
  return std::nullopt;
}

const Node* Loader::find(std::string_view name) const {
  const std::optional<Object> found = search(std::string(name), {}, std::nullopt);
  return found ? found->file : nullptr;
}

const Node* Loader::find(const std::string& name, const Process& process, std::size_t requester) const {
  if (const Object* loaded = process.find(name)) return loaded->file;
  const std::optional<Object> found = search(name, process, requester);
  return found ? found->file : nullptr;
}

void Loader::need(const std::string& name, std::size_t requester, Process& process) const {
  if (process.by_name.contains(name)) return;
  std::optional<Object> found = search(name, process, requester);
  // Whichever program opens a library has brought the loader itself, from the path that the C library names too.
  if (!found && libc_ != nullptr && name == util::base_name(linking_of(libc_)->interpreter))
    found = search(linking_of(libc_)->interpreter, process, requester);
  if (!found) {
    if (process.unresolved_names.insert(name).second) process.unresolved.push_back({name, requester});
    return;
  }
  found->name = name;
  found->requester = requester;
  found->after_start = process.objects[requester].after_start;
  add(std::move(*found), process);
}

// Breadth first, which decides who gets to find a library that several need.
void Loader::load_needed(std::size_t first, Process& process) const {
  for (std::size_t index = first; index < process.objects.size(); ++index)
    for (const std::string& name : process.objects[index].linking().needed) need(name, index, process);
}

Process Loader::start(const Node& program, std::vector<const Node*> preferred_folders) const {
  Process process{.has_program = true, .preferred_folders = std::move(preferred_folders)};
  add({.file = &program, .origin = program.parent}, process);
  const std::string& interpreter = linking_of(&program)->interpreter;
  if (!interpreter.empty()) need(interpreter, 0, process);
  // A preload that is not there is only complained of.
  for (const std::string_view name : util::split(variables_["LD_PRELOAD"], ": "))
    if (search(std::string(name), process, 0)) need(std::string(name), 0, process);
  load_needed(0, process);
  return process;
}

void Loader::open(const Node& library, Process& process) const {
  const std::size_t first = process.objects.size();
  add({.file = &library, .origin = library.parent, .after_start = true}, process);
  load_needed(first, process);
}

}  // namespace gfxstack::rootfs
