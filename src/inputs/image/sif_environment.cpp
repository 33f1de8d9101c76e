// Apptainer keeps an image's variables as shell text. From an OCI image it writes
//
//   export PATH="/usr/bin"
//   export NAME="${NAME:-"value"}"
//
// and a definition's %environment is copied as its author wrote it.

#include <algorithm>

#include "base/util/text.hpp"
#include "inputs/image/sif.hpp"

namespace gfxstack::image {
namespace {

using Environment = std::map<std::string, std::string>;

constexpr std::string_view kNameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
constexpr std::size_t kLongestValue = 32 * util::kKiB;
constexpr std::size_t kMostVariables = 1000;
constexpr int kDeepestDefault = 8;

class Assignments {
 public:
  Assignments(std::string_view line, Environment& environment) : rest_(line), environment_(environment) {}

  // Returns whether the line does nothing else, and its values do not depend on the host.
  bool apply() {
    const bool exports = accept("export ");
    Environment assigned;
    while (!(rest_ = util::trim(rest_)).empty() && !rest_.starts_with('#') && !accept(";")) {
      assigning_ = take_name();
      if (exports && environment_.contains(assigning_) && !rest_.starts_with('=')) continue;
      // Assignments before a command hold for that command only.
      if (assigning_.empty() || !accept("=") || assigned.size() == kMostVariables) return false;
      assigned[assigning_] = take_word(" \t;", 0);
      if (!understood_) return false;
    }
    for (auto& [name, value] : assigned)
      if (environment_.size() < kMostVariables) environment_[name] = std::move(value);
    const std::string_view rest = util::trim(rest_);
    return !depends_on_host_ && environment_.size() < kMostVariables && (rest.empty() || rest.starts_with('#'));
  }

 private:
  bool accept(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  std::string take(std::size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string take_name() { return take(rest_.find_first_not_of(kNameCharacters)); }
  void expect(std::string_view text) { understood_ = accept(text) && understood_; }

  // Up to one of `ends`, outside quotes.
  std::string take_word(std::string_view ends, int depth) {
    std::string word;
    bool quoted = false;
    while (understood_ && !rest_.empty() && (quoted || ends.find(rest_[0]) == std::string_view::npos)) {
      if (accept("\"")) {
        quoted = !quoted;
      } else if (!quoted && accept("'")) {
        word += take(rest_.find('\''));
        expect("'");
      } else if (accept("$")) {
        word += take_expansion(depth);
      } else if (accept("`")) {
        understood_ = false;
      } else {
        if (!quoted || (rest_.size() > 1 && util::contains("$`\"\\", rest_.substr(1, 1)))) accept("\\");
        word += take(1);
      }
      if (word.size() > kLongestValue) understood_ = false;
    }
    if (quoted) understood_ = false;
    return word;
  }

  // $NAME, ${NAME}, ${NAME:-WORD} or ${NAME:+WORD}.
  std::string take_expansion(int depth) {
    const bool braced = accept("{");
    const std::string name = take_name();
    if (name.empty() || depth == kDeepestDefault) understood_ = false;
    std::string value = environment_.contains(name) ? environment_.at(name) : "";
    // A variable that only extends or defaults its own value has that value in a container that inherits nothing.
    depends_on_host_ = depends_on_host_ || (!environment_.contains(name) && name != assigning_);
    if (!braced || !understood_) return value;
    if (const bool is_default = accept(":-"); is_default || accept(":+")) {
      std::string other = take_word("}", depth + 1);
      if (value.empty() == is_default) value = std::move(other);
    }
    expect("}");
    return value;
  }

  std::string_view rest_;
  Environment& environment_;
  std::string assigning_;
  bool understood_ = true;
  bool depends_on_host_ = false;
};

}  // namespace

bool apply_environment_script(std::string_view script, Environment& environment) {
  // Whether a branch, loop or function runs cannot be known here, so what they assign is left out.
  int depth = 0;
  bool is_exact = true;
  for (const std::string_view line : util::split(script, "\n")) {
    const std::vector<std::string_view> words = util::split(line, " \t;");
    if (words.empty() || words[0].starts_with('#')) continue;
    const std::string_view first = words.front();
    const std::string_view last = words.back();
    if (first == "if" || first == "case" || first == "for" || first == "while" || last == "{") ++depth;
    is_exact = depth == 0 && Assignments(util::trim(line), environment).apply() && is_exact;
    if (last == "fi" || last == "esac" || last == "done" || first == "}") depth = std::max(depth - 1, 0);
  }
  return is_exact;
}

}  // namespace gfxstack::image
