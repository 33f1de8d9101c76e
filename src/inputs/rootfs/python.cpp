#include "inputs/rootfs/python.hpp"

#include <algorithm>
#include <set>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"

namespace gfxstack::rootfs {
namespace {

using inventory::Inventory;
using inventory::Tree;

bool is_site_folder(const Node& folder) { return folder.name == "site-packages" || folder.name == "dist-packages"; }

// "3.12" for lib/python3.12/site-packages; "3" for Debian's folder that all versions share.
std::string version_of_site(const Node& site) {
  constexpr std::string_view kPrefix = "python";
  return site.parent->name.starts_with(kPrefix) ? std::string(site.parent->name.substr(kPrefix.size())) : "";
}

// pip and setuptools keep copies of others inside themselves, and uv keeps unpacked wheels in its cache.
bool is_private_copy(const Node& site) {
  for (const Node* folder = site.parent; folder != nullptr; folder = folder->parent)
    if (is_site_folder(*folder) || folder->name == ".cache" ||
        (folder->name == "pkgs" && folder->parent->child("conda-meta") != nullptr))
      return true;
  return site.name == "_vendor";
}

void add_once(std::vector<const Node*>& folders, const Node* folder) {
  if (folder != nullptr && folder->is_folder() && std::ranges::count(folders, folder) == 0) folders.push_back(folder);
}

class Finder {
 public:
  Finder(const Inventory& inventory, const Variables& variables) : tree_(inventory.tree()), variables_(variables) {
    for (const Package& package : inventory.packages()) {
      if (!package.is_python()) continue;
      by_site_[package.site()].push_back(&package);
      if (!is_private_copy(*package.site())) note_site(package.site());
    }
    for (const Node* file : inventory.notable()) {
      // torch may be there with no metadata, and an environment may hold only editable installs.
      if (file->name == "version.py" && file->parent->name == "torch" && !is_private_copy(*file->parent->parent) &&
          file->parent->parent->child("setup.py") == nullptr && file->parent->child("__init__.py") != nullptr)
        note_site(file->parent->parent);
      if (file->name.ends_with(".pth") && is_site_folder(*file->parent) && !is_private_copy(*file->parent))
        note_site(file->parent);
    }
  }

  std::vector<Environment> run() {
    std::set<std::pair<const Node*, std::string>> seen;
    for (const Node* site : sites_) {
      if (!is_site_folder(*site) || site->depth < 3) continue;
      const Node* prefix = site->parent->parent->parent;
      if (prefix == tree_.find("/usr/local") && interpreter_in(*prefix, version_of_site(*site)) == nullptr)
        prefix = prefix->parent;
      const std::string version = real_version(*prefix, version_of_site(*site));
      if (seen.emplace(prefix, version).second) add_prefix(*prefix, version);
    }
    // What is left stands alone: a wheel, or the target of `pip install --target`.
    for (const Node* site : sites_)
      if (!used_sites_.contains(site)) finish({.prefix = site}, {site});
    std::ranges::stable_sort(environments_, std::greater(), &Environment::is_active);
    return std::move(environments_);
  }

 private:
  void note_site(const Node* site) {
    if (noted_sites_.insert(site).second) sites_.push_back(site);
  }

  static void add_to_path(const Node* folder, Environment& environment) {
    if (folder != nullptr && folder->is_folder() && environment.import_folders.insert(folder).second)
      environment.path.push_back(folder);
  }

  const Node* interpreter_in(const Node& prefix, const std::string& version) const {
    for (const std::string& name : {"python" + version, std::string("python3"), std::string("python")})
      if (const Node* file = tree_.find("bin/" + name, &prefix); file != nullptr && file->is_file()) return file;
    return nullptr;
  }

  std::string real_version(const Node& prefix, const std::string& version) const {
    const Node* interpreter = version == "3" ? interpreter_in(prefix, version) : nullptr;
    return interpreter != nullptr && interpreter->name.starts_with("python3.")
               ? std::string(interpreter->name.substr(6))
               : version;
  }

  void add_sites_of(const Node& prefix, const std::string& version, std::vector<const Node*>& sites) const {
    for (const std::string_view library : {"local/lib64", "local/lib", "lib64", "lib"})
      for (const std::string& python : {"/python" + version, std::string("/python3")})
        for (const std::string_view site : {"/site-packages", "/dist-packages"})
          add_once(sites, tree_.find(std::string(library).append(python).append(site), &prefix));
  }

  void add_prefix(const Node& prefix, const std::string& version) {
    std::vector<const Node*> sites;
    const Node* venv = prefix.child("pyvenv.cfg");
    const bool isolated = venv != nullptr && venv->facts().setting("include-system-site-packages") != "true";
    if (venv != nullptr) add_sites_of(prefix, version, sites);
    const std::string home(variables_.has("HOME") ? variables_["HOME"] : "/root");
    if (const Node* user = tree_.find(home + "/.local"); user != nullptr && !isolated)
      add_sites_of(*user, version, sites);
    const Node* base = venv != nullptr ? tree_.find(std::string(venv->facts().setting("home")) + "/..") : &prefix;
    if (base != nullptr && !isolated) add_sites_of(*base, version, sites);

    Environment environment{.prefix = &prefix, .interpreter = interpreter_in(prefix, version), .version = version};
    const Found python = find_on_path({"python", "python3"}, tree_, variables_);
    // A link from elsewhere, such as /usr/local/bin/python, starts the interpreter's own environment and no venv.
    environment.is_active = python.file != nullptr && python.file == environment.interpreter &&
                            (python.folder->parent == &prefix ||
                             (venv == nullptr && python.folder->parent->child("pyvenv.cfg") == nullptr));
    if (prefix.name != ".local" || environment.interpreter != nullptr) finish(std::move(environment), sites);
  }

  void add_site(const Node& site, Environment& environment) const {
    add_to_path(&site, environment);
    for (const auto& [name, file] : site.children) {
      if (!name.ends_with(".pth") && !name.ends_with("_finder.py")) continue;
      for (const inventory::Setting& setting : file->facts().settings) {
        const Node* folder = tree_.find(setting.value, &site);
        if (name.ends_with(".pth")) add_to_path(folder, environment);
        if (name.ends_with("_finder.py") && folder != nullptr)
          environment.editable_modules.emplace(setting.key, folder);
      }
    }
  }

  void finish(Environment environment, const std::vector<const Node*>& sites) {
    for (const std::string_view folder : util::split(variables_["PYTHONPATH"], ":"))
      add_to_path(tree_.find(folder), environment);
    for (const Node* site : sites) add_site(*site, environment);
    for (const Node* folder : environment.path)
      if (const auto found = by_site_.find(folder); found != by_site_.end())
        util::append(environment.distributions, found->second);
    for (const Package* package : environment.distributions)
      environment.distributions_by_name.emplace(util::normal_name(package->id.name), package);
    for (const auto& [name, folder] : environment.editable_modules) environment.import_folders.insert(folder);
    used_sites_.insert(environment.path.begin(), environment.path.end());

    const Node* torch = environment.find_module("torch");
    if (const Node* file = torch == nullptr ? nullptr : tree_.find("version.py", torch)) {
      const inventory::Facts& facts = file->facts();
      environment.torch = Torch{torch,
                                file,
                                environment.find_distribution("torch"),
                                std::string(facts.setting("__version__")),
                                std::string(facts.setting("hip")),
                                std::string(facts.setting("cuda")),
                                std::string(facts.setting("rocm"))};
    }
    environments_.push_back(std::move(environment));
  }

  const Tree& tree_;
  const Variables& variables_;
  std::vector<const Node*> sites_;
  std::set<const Node*> noted_sites_;  // the same, for looking up
  std::set<const Node*> used_sites_;   // those that an environment imports from
  std::map<const Node*, std::vector<const Package*>> by_site_;
  std::vector<Environment> environments_;
};

}  // namespace

const Node* Environment::find_module(std::string_view name) const {
  // A folder without __init__.py is only a last resort, as a namespace package.
  const Node* bare = nullptr;
  for (const Node* folder : path) {
    const Node* module = folder->child(name);
    if (module == nullptr || !module->is_folder()) continue;
    if (module->child("__init__.py") != nullptr) return module;
    if (bare == nullptr) bare = module;
  }
  const auto editable = editable_modules.find(name);
  return editable == editable_modules.end() ? bare : editable->second;
}

const Package* Environment::find_distribution(std::string_view name) const {
  const auto found = distributions_by_name.find(name);
  return found == distributions_by_name.end() ? nullptr : found->second;
}

const Node* Environment::import_folder_of(const Node& file) const {
  for (const Node* folder = file.parent; folder != nullptr; folder = folder->parent) {
    if (import_folders.contains(folder)) return folder;
    if (is_site_folder(*folder)) break;
  }
  return nullptr;
}

std::vector<Environment> find_environments(const Inventory& inventory, const Variables& variables) {
  return Finder(inventory, variables).run();
}

std::vector<const Node*> folders_on_path(const Tree& tree, const Variables& variables) {
  std::vector<const Node*> folders;
  for (const std::string_view element :
       util::split(variables.has("PATH") ? variables["PATH"] : image::kDefaultPath, ":"))
    if (const Node* folder = tree.find(element); folder != nullptr && folder->parent != nullptr)
      folders.push_back(folder);
  return folders;
}

Found find_on_path(const std::vector<std::string>& names, const Tree& tree, const Variables& variables) {
  for (const Node* folder : folders_on_path(tree, variables))
    for (const std::string& name : names)
      if (const Node* file = tree.find(name, folder); file != nullptr && file->is_file()) return {file, folder};
  return {};
}

}  // namespace gfxstack::rootfs
