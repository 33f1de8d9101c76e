#include "inputs/host/caller.hpp"

#include <unistd.h>

#include <algorithm>
#include <string_view>

#include "base/util/lists.hpp"

namespace gfxstack::host {

Caller Caller::this_process() {
  Caller caller{.uid = geteuid(), .is_this_process = true};
  caller.set_variables(environ);
  caller.groups.resize(static_cast<std::size_t>(std::max(getgroups(0, nullptr), 0)));
  const int count = caller.groups.empty() ? 0 : getgroups(static_cast<int>(caller.groups.size()), caller.groups.data());
  caller.groups.resize(static_cast<std::size_t>(std::max(count, 0)));
  util::add_once(caller.groups, getegid());
  return caller;
}

std::optional<std::string> Caller::variable(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? std::nullopt : std::optional(found->second);
}

void Caller::set_variables(const char* const* assignments) {
  variables.clear();
  for (; assignments != nullptr && *assignments != nullptr; ++assignments) {
    const std::string_view assignment = *assignments;
    // The first of two with one name wins, as with getenv.
    if (const std::size_t equals = assignment.find('='); equals != std::string_view::npos)
      variables.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
}

}  // namespace gfxstack::host
