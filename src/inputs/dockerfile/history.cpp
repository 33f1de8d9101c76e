// What engines record of each step. Docker's old builder and Buildah write "/bin/sh -c #(nop) ENV A=b" and
// "|1 A=b /bin/sh -c make"; BuildKit writes "ENV A=b" and "RUN |1 A=b /bin/sh -c make # buildkit".

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/dockerfile/recipe.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::dockerfile {
namespace {

// Values were expanded and lost their quotes, so a word with no = belongs to the value before it.
std::vector<Text> pairs_in(const Text& text) {
  std::vector<Text> pairs;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.value().find(' ', at + 1), text.size());
    const Text word = text.part(at, end);
    const std::string_view bare = util::trim(word.value());
    if (util::contains(bare, "=") && util::is_variable_name(bare.substr(0, bare.find('=')))) {
      pairs.push_back(word.trimmed());
    } else if (!pairs.empty()) {
      pairs.back().add(word);
    }
    at = end;
  }
  return pairs;
}

void add_step(Text text, std::vector<Instruction>& instructions) {
  const Span span = text.span();
  if (text.value().ends_with("# buildkit")) text = text.part(0, text.value().rfind('#'));
  if (const std::size_t at = text.value().find("#(nop)"); at != std::string::npos) text = text.part(at + 6).trimmed();
  const std::string keyword = text.value().substr(0, text.value().find(' '));
  if (keyword == "ENV" || keyword == "ARG" || keyword == "WORKDIR") {
    const Text rest = text.part(keyword.size()).trimmed();
    instructions.push_back(
        {.keyword = keyword, .span = span, .list = keyword == "WORKDIR" ? std::vector{rest} : pairs_in(rest)});
    return;
  }
  if (keyword != "RUN" && !keyword.starts_with('|') && !keyword.ends_with("sh")) return;
  const std::size_t shell = text.value().find("sh -");
  const std::size_t script = shell == std::string::npos ? shell : text.value().find("c ", shell);
  if (script == std::string::npos) return void(instructions.push_back({.keyword = "RUN", .span = span}));

  const std::size_t program = text.value().rfind(' ', shell) + 1;
  if (std::vector<Text> pairs = pairs_in(text.part(0, program).trimmed()); !pairs.empty())
    instructions.push_back({.keyword = "ARG", .span = span, .list = std::move(pairs)});
  instructions.push_back({.keyword = "SHELL", .span = span, .list = raw_words(text.part(program, script + 1), '\\')});
  Text body = text.part(script + 2).trimmed();
  // BuildKit keeps the mark of a here-document that is the whole script, and Buildah leaves its body out.
  if (body.value().starts_with("<<")) body = Text();
  instructions.push_back({.keyword = "RUN", .span = span, .text = std::move(body)});
}

}  // namespace

Recipe from_history(const std::vector<std::string>& steps) {
  Recipe recipe{.kind = Recipe::Kind::history, .stages = {{}}};
  for (const std::string& step : steps) {
    const std::size_t begin = recipe.source.size();
    if (begin + step.size() > kLargestRecipe) break;
    Text text;
    for (std::size_t i = 0; i < step.size(); ++i) text.add(step[i], static_cast<std::uint32_t>(begin + i));
    recipe.source += util::replace_all(step, "\n", " ") + "\n";
    add_step(text.trimmed(), recipe.stages[0].instructions);
  }
  return recipe;
}

}  // namespace gfxstack::dockerfile
