#include "inputs/dockerfile/trace.hpp"

#include "base/util/text.hpp"

namespace gfxstack::dockerfile {

std::optional<std::string> Trace::variable(const Command& command, const std::string& name) const {
  const Variables::State& state = variables.at(name, command.moment);
  return state.is_exported ? std::optional(state.value.value_or(std::string(kUnknownText))) : std::nullopt;
}

std::string path_in(std::string_view folder, std::string_view path) {
  constexpr std::size_t kLongestPath = 1024;
  std::string whole(path);
  if (path == "~" || path.starts_with("~/")) whole.replace(0, 1, "/root");
  if (!whole.starts_with('/') && !whole.starts_with(kUnknown)) whole = std::string(folder) + "/" + whole;
  if (whole.size() > kLongestPath) return std::string(kUnknownText);
  std::vector<std::string_view> names;
  for (const std::string_view name : util::split(whole, "/")) {
    if (name != "." && name != "..") names.push_back(name);
    if (name == ".." && !names.empty() && is_known(names.back())) names.pop_back();
  }
  return (whole.starts_with('/') ? "/" : "") + util::join(names, "/");
}

}  // namespace gfxstack::dockerfile
