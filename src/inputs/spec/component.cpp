#include "inputs/spec/component.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/component_keys.hpp"
#include "inputs/spec/component_order.hpp"
#include "inputs/spec/gpus.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

constexpr const char* kCatalogue = "components.toml";

bool has_source(const Field& table) { return table["path"].is_set() || table["git"].is_set() || table["url"].is_set(); }

class Reader {
 public:
  Reader(const Field& root, const gpu::Table& table, const data::DataFiles& data, Logins& logins)
      : tables_(root["components"].members()),
        defaults_(root["defaults"]),
        gpu_table_(table),
        document_(tables_.empty() ? util::Value() : util::parse_toml(data.text(kCatalogue), kCatalogue)),
        catalogue_(document_, kCatalogue),
        logins_(logins) {
    if (tables_.size() > kMostComponents)
      root["components"].refuse_value(fmt::format("can have at most {} entries", kMostComponents));
    for (const char* key : {"path", "git", "url", "sha256", "metadata", "keep_source"})
      if (defaults_[key].is_set()) defaults_[key].refuse_value("belongs to one component");
    Component unused;
    apply_spec_table(defaults_, unused, logins_);
  }

  std::vector<Component> read(const std::vector<gpu::Gpu>& gpus) {
    std::vector<Component> components;
    for (const Field& table : tables_) {
      // Each names a stage, and stages have no case.
      for (const Component& earlier : components)
        if (util::lower(earlier.name) == util::lower(table.key()))
          table.refuse_value("differs from " + earlier.name + " only in case");
      components.push_back(read_one(table));
      choose_gpus(table, gpus, components.back());
    }
    ComponentGraph graph;
    for (std::size_t i = 0; i < components.size(); ++i) {
      add_needs(tables_[i], components, components[i]);
      graph.emplace_back(components[i].name, components[i].needs);
    }
    for (const Field& table : tables_) {
      try {
        build_order(graph, {table.key()});
      } catch (const util::Error& error) {
        table.refuse(error.what());
      }
    }
    return components;
  }

 private:
  // A component that says both where it is and how it builds has only a name in common with an entry.
  Field entry_for(const Field& table) const {
    if (!has_source(table) || !(table["build"].is_set() || table["script"].is_set()))
      for (const Field& entry : catalogue_.members())
        if (util::bare_name(entry.key()) == util::bare_name(table.key())) return entry;
    return catalogue_[""];
  }

  Component read_one(const Field& table) {
    if (!is_plain_name(util::lower(table.key())))
      table.refuse("a component cannot be named '" + table.key() + "'", "use letters and digits, joined by . _ or -");
    for (const Field& known : catalogue_.members())
      if (known.key().starts_with(table.key() + ".") && table[known.key().substr(table.key().size() + 1)].is_set())
        table.refuse("a name with a dot needs quotes", fmt::format("write components.\"{}\"", known.key()));
    const Field entry = entry_for(table);
    if (entry["instead"].is_set())
      table.refuse_value("is not built from source", util::one_line(entry["instead"].lines()));
    Component component{
        .name = table.key(), .build = BuildKind::none, .debug = table["debug"].flag(defaults_["debug"].flag())};
    apply_catalogue_entry(entry, component, logins_);
    apply_spec_table(defaults_, component, logins_);
    apply_spec_table(table, component, logins_);
    if (component.path.empty() && component.git.empty() && component.url.empty()) refuse_unknown(table);
    require_consistency(table, entry, component);
    component.url =
        util::replace_all(component.url, "@REF@", component.ref.substr(component.ref.starts_with('v') ? 1 : 0));
    return component;
  }

  [[noreturn]] void refuse_unknown(const Field& table) const {
    std::vector<std::string> names;
    for (const Field& entry : catalogue_.members()) names.push_back(entry.key());
    const std::vector<std::string> close = util::nearest(util::lower(table.key()), names);
    table.refuse_value(
        "is not in the catalogue, and has no path, git or url",
        close.empty() ? "the catalogue has " + util::join(names, ", ") : "did you mean '" + close[0] + "'?");
  }

  static void require_consistency(const Field& table, const Field& entry, const Component& component) {
    if (component.build == BuildKind::none && component.keep_source.empty()) table["build"].required(R"("make")");
    if (component.build == BuildKind::script && component.script.empty())
      table["script"].required(R"("hipcc app.hip -o $PREFIX/bin/app")");
    const auto refuse_if = [&](bool is_useless, const char* key, const char* where) {
      if (is_useless && table[key].is_set()) table[key].refuse_value(std::string("has no effect ") + where);
    };
    refuse_if(component.build == BuildKind::script && !entry.is_set(), "args", "on a script");
    refuse_if(component.git.empty() && !util::contains(component.url, "@REF@"), "ref", "without git");
    refuse_if(component.git.empty(), "submodules", "without git");
    refuse_if(component.url.empty(), "sha256", "without url");
    refuse_if(!component.is_wheel(), "metadata", "unless build is \"wheel\"");
  }

  void choose_gpus(const Field& table, const std::vector<gpu::Gpu>& gpus, Component& component) const {
    component.gpus = gpus;
    if (const Field list = table["gpus"].is_set() ? table["gpus"] : defaults_["gpus"]; list.is_set()) {
      const std::vector<gpu::Gpu> own = read_gpus(list, gpu_table_);
      std::erase_if(component.gpus, [&](const gpu::Gpu& gpu) {
        return std::ranges::none_of(
            own, [&](const gpu::Gpu& each) { return each.target.processor == gpu.target.processor; });
      });
      component.is_narrowed = component.gpus.size() < gpus.size();
      // Others may need it although --gpu has left none of its GPUs.
      if (component.gpus.empty()) component.gpus = own;
    }
    const std::vector<std::string>& accepts = component.known.accepts;
    for (const gpu::Gpu& gpu : component.gpus) {
      if (accepts.empty() || util::has(accepts, gpu.target.processor) || table["gpus"].is_set()) continue;
      table.refuse_value(fmt::format("builds only for {}, not for {}", util::join_words(accepts, "and"), gpu.label()),
                         "name those to build it for in its own key gpus; any that it lists are tried");
    }
  }

  void add_needs(const Field& table, const std::vector<Component>& all, Component& component) const {
    const auto add = [&](const Field& item, bool is_required, bool reads_tree) {
      const auto found = std::ranges::find(all, util::bare_name(item.line()),
                                           [](const Component& each) { return util::bare_name(each.name); });
      if (found == all.end() && is_required)
        table.refuse_value("needs the component " + item.line() + ", which the spec does not have");
      if (found == all.end()) return;
      util::add_once(component.needs, found->name);
      if (reads_tree) util::add_once(component.trees, found->name);
    };
    const Field entry = entry_for(table);
    for (const Field& item : entry["needs"].items()) add(item, true, false);
    for (const Field& item : entry["after"].items()) add(item, false, false);
    for (const Field& item : entry["uses_tree"].items()) add(item, true, true);
    for (const Field& item : table["needs"].items()) add(item, true, true);
    for (const Field& item : defaults_["needs"].items())
      if (util::bare_name(item.line()) != util::bare_name(component.name)) add(item, true, true);
    for (const Component& other : all)
      if (component.known.uses_torch && other.wheel_name() == "torch") util::add_once(component.needs, other.name);
  }

  std::vector<Field> tables_;
  Field defaults_;
  const gpu::Table& gpu_table_;
  util::Value document_;
  Field catalogue_;
  Logins& logins_;
};

}  // namespace

std::vector<Component> read_components(const Field& root, const std::vector<gpu::Gpu>& gpus, const gpu::Table& table,
                                       const data::DataFiles& data, Logins& logins) {
  return Reader(root, table, data, logins).read(gpus);
}

Component selftest_component(const std::vector<gpu::Gpu>& gpus) {
  return {.name = "gfxstack-selftest",
          .is_selftest = true,
          .script = R"sh(hipcc -std=c++17 -O2 $(printf -- "--offload-arch=%s " ${GFXSTACK_GPUS//,/ }) \
  selftest.hip -lpthread -o "$PREFIX/bin/gfxstack-selftest")sh",
          .gpus = gpus};
}

}  // namespace gfxstack::spec
