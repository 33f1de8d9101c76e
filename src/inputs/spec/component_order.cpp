#include "inputs/spec/component_order.hpp"

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::spec {
namespace {

void visit(const ComponentGraph& graph, const std::string& name, std::vector<std::string>& path,
           std::vector<std::string>& order) {
  if (util::has(order, name)) return;
  if (util::has(path, name)) {
    path.erase(path.begin(), std::ranges::find(path, name));
    throw util::Error("components need each other: " + util::join(path, " needs ") + " needs " + name);
  }
  const auto node = std::ranges::find(graph, name, &ComponentGraph::value_type::first);
  if (node == graph.end()) throw util::Error("there is no component " + name);
  path.push_back(name);
  for (const std::string& need : node->second) visit(graph, need, path, order);
  path.pop_back();
  order.push_back(name);
}

}  // namespace

std::vector<std::string> build_order(const ComponentGraph& graph, const std::vector<std::string>& wanted) {
  std::vector<std::string> order;
  std::vector<std::string> path;
  for (const std::string& name : wanted) visit(graph, name, path, order);
  return order;
}

}  // namespace gfxstack::spec
