#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace gfxstack::dockerfile {

// Every value that each variable has had, so that a command needs to remember only its moment.
class Variables {
 public:
  struct State {
    std::optional<std::string> value;
    bool is_exported = false;
  };

  std::size_t now() const { return now_; }
  const State& at(const std::string& name, std::size_t moment) const;
  const State& operator[](const std::string& name) const { return at(name, now_); }
  void set(const std::string& name, State state);

  // A script that was not seen has run in this shell, and may have set anything.
  void cloud() { set("", {""}); }
  bool is_clouded(std::size_t moment) const { return at("", moment).value.has_value(); }

  std::size_t mark() const { return changes_.size(); }
  // Undoes what was set since the mark, and returns the names.
  std::vector<std::string> restore(std::size_t mark);

 private:
  struct Entry {
    std::size_t moment = 0;
    State state;
  };

  std::size_t now_ = 0;
  std::unordered_map<std::string, std::vector<Entry>> entries_;
  std::vector<std::pair<std::string, State>> changes_;  // each with the state before it
};

}  // namespace gfxstack::dockerfile
