// Apptainer keeps an image's variables as shell text. From an OCI image it writes
//
//   export PATH="/usr/bin"
//   export NAME="${NAME:-"value"}"
//
// and a definition's %environment is copied as its author wrote it.

#include <algorithm>

#include <span>
#include "base/util/error.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/dockerfile/syntax.hpp"
#include "inputs/image/sif.hpp"

namespace gfxstack::image {
namespace {

using Environment = std::map<std::string, std::string>;

constexpr std::size_t kLongestValue = 32 * util::kKiB;
constexpr std::size_t kMostVariables = 1000;

// The assignments of one simple command.
class Assignments {
 public:
  explicit Assignments(Environment& environment) : environment_(environment) {}

  // Returns whether the command does nothing else, and its values do not depend on the host.
  bool apply(std::span<const dockerfile::Word> words) {
    const bool exports = !words.empty() && words[0].plain() == "export";
    Environment assigned;
    for (const dockerfile::Word& word : words.subspan(exports ? 1 : 0)) {
      if (exports && environment_.contains(std::string(word.plain()))) continue;
      // Assignments before a command hold for that command only.
      if (word.parts.empty() || word.parts[0].kind != dockerfile::Part::Kind::literal) return false;
      const std::string& start = word.parts[0].text.value();
      assigning_ = start.substr(0, start.find('='));
      if (assigning_ == start || !util::is_variable_name(assigning_) || assigned.size() == kMostVariables) return false;
      assigned[assigning_] = value_of(word.parts).substr(assigning_.size() + 1);
      if (!is_understood_) return false;
    }
    for (auto& [name, value] : assigned)
      if (environment_.size() < kMostVariables) environment_[name] = std::move(value);
    return !depends_on_host_ && environment_.size() < kMostVariables;
  }

 private:
  std::string value_of(const std::vector<dockerfile::Part>& parts) {
    using Kind = dockerfile::Part::Kind;
    std::string value;
    for (const dockerfile::Part& part : parts) {
      value += part.kind == Kind::variable ? expansion_of(part) : part.text.value();
      if ((part.kind != Kind::literal && part.kind != Kind::variable) || value.size() > kLongestValue)
        is_understood_ = false;
      if (!is_understood_) break;
    }
    return value;
  }

  // Only $NAME, ${NAME:-WORD} and ${NAME:+WORD} are understood.
  std::string expansion_of(const dockerfile::Part& part) {
    const std::string& name = part.text.value();
    const bool is_default = part.operation == ":-";
    if (!util::is_variable_name(name) || !(part.operation.empty() || is_default || part.operation == ":+"))
      is_understood_ = false;
    // A variable that only extends or defaults its own value has that value in a container that inherits nothing.
    depends_on_host_ = depends_on_host_ || (!environment_.contains(name) && name != assigning_);
    const std::string value = environment_.contains(name) ? environment_.at(name) : "";
    return !part.operation.empty() && value.empty() == is_default ? value_of(part.operand) : value;
  }

  Environment& environment_;
  std::string assigning_;
  bool is_understood_ = true;
  bool depends_on_host_ = false;
};

}  // namespace

bool apply_environment_script(std::string_view script, Environment& environment) try {
  const dockerfile::Script parsed = dockerfile::parse_shell(dockerfile::Text::of(script, 0, script.size()));
  bool is_exact =
      std::ranges::count(parsed.oddities, dockerfile::Oddity::Kind::syntax_error, &dockerfile::Oddity::kind) == 0;
  for (const dockerfile::Chain& chain : parsed.list) {
    // Whether a branch, a loop or a function runs cannot be known here, so what they assign is left out.
    const bool is_simple = chain.size() == 1 && chain[0].commands.size() == 1 &&
                           chain[0].commands[0].kind == dockerfile::Node::Kind::simple &&
                           chain[0].commands[0].redirects.empty();
    is_exact = is_simple && Assignments(environment).apply(chain[0].commands[0].words) && is_exact;
  }
  return is_exact;
} catch (const util::Error&) {
  return false;  // it is nested past the parser's limit
}

}  // namespace gfxstack::image
