#pragma once

// A model of glibc's dynamic loader (elf/dl-load.c), over an artifact's tree.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/version.hpp"
#include "inputs/inventory/tree.hpp"
#include "inputs/rootfs/variables.hpp"

namespace gfxstack::rootfs {

using inventory::Node;

// Null unless the file is dynamically linked.
const binary::Linking* linking_of(const Node* file);

enum class Route { opened, full_path, rpath, library_path, runpath, cache, default_folder, fallback };

struct Object {
  const Node* file = nullptr;
  const Node* origin = nullptr;  // the folder in which it was found, which links may make another than its own
  std::string name;              // by which it was asked for
  Route route = Route::opened;
  std::optional<std::size_t> requester;  // the index of the object that needed it
  bool after_start = false;              // loaded by dlopen

  const binary::Linking& linking() const { return *linking_of(file); }
};

struct Unresolved {
  std::string name;
  std::size_t requester = 0;
};

struct Process {
  std::vector<Object> objects;  // in the order of loading
  std::vector<Unresolved> unresolved;
  std::map<std::string, std::size_t, std::less<>> by_name;
  std::map<const inventory::Stored*, std::size_t> by_file;
  std::set<std::string> unresolved_names;
  bool has_rpath = false;    // in any of its objects
  bool has_program = false;  // then it is the first object
  // Folders whose libraries the process's own code loads by path, or puts on the search path, before they are needed.
  // The first kind wins over all that the loader would find, and the second is a last resort.
  std::vector<const Node*> preferred_folders;
  std::vector<const Node*> fallback_folders;

  const Object* find(std::string_view name) const;
};

class Loader {
 public:
  // Relative search paths start from `start_folder`. `script_folders` are those that a start-up script adds to the
  // library path. Whether that line of the script runs is not known, so they are searched last.
  Loader(const inventory::Tree& tree, const Variables& variables, const Node& start_folder,
         std::vector<const Node*> script_folders);

  // Whether the tree has a C library, and so can be expected to have all else that its programs need.
  bool has_libc() const { return libc_ != nullptr; }
  // Empty if it is not known.
  util::Version glibc_version() const;

  // The program with all that it needs.
  Process start(const Node& program, std::vector<const Node*> preferred_folders = {}) const;
  // As dlopen with the library's path. In an empty process that is as `ldd` on it.
  void open(const Node& library, Process& process) const;

  // What a program with no paths of its own gets for the name, or null.
  const Node* find(std::string_view name) const;
  // What the object would get if it passed the name to dlopen, or null.
  const Node* find(const std::string& name, const Process& process, std::size_t requester) const;
  // The folders that the object's RUNPATH names, and those that would be searched on its behalf, as written.
  std::vector<std::string> runpath_of(const Object& object) const;
  std::vector<std::string> folders_for(const Process& process, std::size_t requester) const;

 private:
  struct Place {
    std::string folder;
    Route route;
  };

  std::vector<std::string> expand(std::string_view list, const Node* origin) const;
  std::vector<Place> places_for(const Process& process, std::optional<std::size_t> requester) const;
  std::optional<Object> at_path(std::string_view path, std::uint16_t machine, Route route) const;
  std::optional<Object> search(const std::string& name, const Process& process,
                               std::optional<std::size_t> requester) const;
  void need(const std::string& name, std::size_t requester, Process& process) const;
  void load_needed(std::size_t first, Process& process) const;

  const inventory::Tree& tree_;
  const Variables& variables_;
  std::string start_folder_;
  std::vector<const Node*> script_folders_;
  std::vector<std::string> default_folders_;
  std::multimap<std::string_view, std::string_view> cache_;
  const Node* libc_ = nullptr;
};

}  // namespace gfxstack::rootfs
