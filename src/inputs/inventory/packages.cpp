#include "inputs/inventory/packages.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/util/text.hpp"

namespace gfxstack::inventory {
namespace {

// Where two claim a file, the later one here installed it on top of, or on behalf of, the earlier.
std::ptrdiff_t precedence(const Package* package) {
  constexpr std::array<std::string_view, 3> kLater{"conda", "python", "component"};
  if (package == nullptr) return -1;
  return kLater.rend() - std::find(kLater.rbegin(), kLater.rend(), package->id.manager);
}

const Node* ancestor(const Node* node, int generations) {
  for (; generations > 0 && node->parent != nullptr; --generations) node = node->parent;
  return node;
}

class Attribution {
 public:
  explicit Attribution(const Tree& tree) : tree_(tree), component_lists_(tree.find(kComponentLists)) {}

  void read(const Node& file) {
    for (const PackageRecord& record : file.facts().packages) {
      const std::string& manager = record.id.manager;
      if (manager == "dpkg") read_dpkg(file, record);
      if (manager == "python") read_python(file, record);
      // An rpm database's paths are absolute.
      if (manager == "rpm" || (manager == "conda" && file.parent->name == "conda-meta"))
        claim(add(record.id, &file), record.files, ancestor(&file, 2));
    }
  }

  Package& add(const image::PackageId& id, const Node* metadata) {
    return packages_.emplace_back(Package{id, metadata});
  }
  std::deque<Package> take() { return std::move(packages_); }

  static void own(const Package& package, Stored& stored) {
    if (precedence(&package) > precedence(stored.owner)) stored.owner = &package;
  }

 private:
  void read_dpkg(const Node& file, const PackageRecord& record) {
    if (file.parent == component_lists_) {
      claim(add({"component", record.id.name}, &file), record.files, nullptr);
      return;
    }
    const bool is_status = file.name == "status";
    if (ancestor(&file, is_status ? 1 : 2)->name != "dpkg") return;
    // A package can be installed for several architectures. Only then must the name of its list say which.
    std::vector<Package*>& namesakes = dpkg_[record.id.name];
    const auto found = std::ranges::find_if(namesakes, [&](const Package* other) {
      const std::string& architecture = other->id.architecture;
      return architecture.empty() || record.id.architecture.empty() || architecture == record.id.architecture;
    });
    Package* package = found != namesakes.end() ? *found : namesakes.emplace_back(&add(record.id, &file));
    if (is_status) *package = {record.id, &file};
    claim(*package, record.files, nullptr);
  }

  void read_python(const Node& file, const PackageRecord& record) {
    const Node& folder = file.name.ends_with(".egg-info") ? file : *file.parent;
    if (record.id.name.empty() || !(folder.name.ends_with(".dist-info") || folder.name.ends_with(".egg-info"))) return;
    const Package& package = add(record.id, &file);
    own(package, *file.stored);
    if (const PackageRecord* listed = package.record()) claim(package, listed->files, package.site());
  }

  void claim(const Package& package, const std::vector<std::string>& paths, const Node* base) const {
    std::string_view folder_path = "?";
    const Node* folder = nullptr;
    for (const std::string_view path : paths) {
      // Lists run folder by folder, and links in the folder's path (/lib to /usr/lib) must be followed, but not the
      // last.
      const std::string_view name = util::base_name(path);
      if (const std::string_view parent = path.substr(0, path.size() - name.size()); parent != folder_path)
        folder = tree_.find(folder_path = parent, base);
      const Node* file = folder == nullptr ? nullptr : folder->child(name);
      if (file != nullptr && file->is_file()) own(package, *file->stored);
    }
  }

  const Tree& tree_;
  const Node* component_lists_;
  std::deque<Package> packages_;
  std::map<std::string, std::vector<Package*>> dpkg_;
};

}  // namespace

const PackageRecord* Package::record() const {
  const Node* list = metadata->parent->child("RECORD");
  return list == nullptr || list->facts().packages.empty() ? nullptr : list->facts().packages.data();
}

std::string Package::upstream_version() const {
  if (id.manager != "dpkg" && id.manager != "rpm") return id.version;
  const std::string version = id.version.substr(id.version.find(':') + 1);
  return version.substr(0, version.find_first_of("-+~"));
}

std::deque<Package> attribute_files(const Tree& tree, const std::vector<const Node*>& files,
                                    const std::vector<image::Layer>& layers) {
  Attribution attribution(tree);
  std::vector<Package*> of_layer;
  of_layer.reserve(layers.size());
  for (const image::Layer& layer : layers)
    of_layer.push_back(layer.package ? &attribution.add(*layer.package, nullptr) : nullptr);
  for (const Node* file : files)
    if (const Package* package = of_layer[file->stored->layer]) Attribution::own(*package, *file->stored);
  for (const Node* file : files) {
    // A wheel's own metadata describes the layer's package, not a second one.
    Package* package = of_layer[file->stored->layer];
    if (package != nullptr && package->id.manager == "python" && package->metadata == nullptr && file->depth == 2 &&
        file->name == "METADATA" && !file->facts().packages.empty()) {
      package->metadata = file;
    } else {
      attribution.read(*file);
    }
  }
  return attribution.take();
}

}  // namespace gfxstack::inventory
