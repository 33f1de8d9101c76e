#include "commands/lint/comments.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "base/util/text.hpp"
#include "commands/lint/lint.hpp"
#include "commands/lint/place.hpp"
#include "domain/report/ignore.hpp"

namespace gfxstack::lint {
namespace {

constexpr std::size_t kMostComments = 1000;

struct Comment {
  std::string rule;
  std::string reason;
  dockerfile::Span span;
  std::size_t first = 0;  // the lines that it covers, from 0
  std::size_t last = 0;
};

class Reader {
 public:
  Reader(const dockerfile::Recipe& recipe, const dockerfile::Lines& lines) : lines_(lines), escape_(recipe.escape) {
    for (const dockerfile::Stage& stage : recipe.stages)
      for (const dockerfile::Instruction& instruction : stage.instructions)
        ends_[lines.holding(instruction.span.begin)] = lines.holding(instruction.span.end);
  }

  std::vector<Comment> read() {
    for (std::size_t line = 0; line < lines_.count() && comments_.size() < kMostComments; ++line) {
      const std::size_t word = lines_[line].find("gfxstack ");
      const std::size_t mark = word == std::string_view::npos ? word : lines_[line].rfind('#', word);
      if (mark != std::string_view::npos) read(line, mark);
    }
    return std::move(comments_);
  }

 private:
  bool is_empty(std::size_t line) const {
    return util::trim(lines_[line]).empty() || util::trim(lines_[line]).starts_with('#');
  }

  // That of the next instruction or, within one, of the next command.
  std::size_t end_after(std::size_t line) const {
    while (line + 1 < lines_.count() && is_empty(line)) ++line;
    if (ends_.contains(line)) return ends_.at(line);
    while (line + 1 < lines_.count() && (is_empty(line) || util::trim(lines_[line]).ends_with(escape_))) ++line;
    return line;
  }

  void read(std::size_t line, std::size_t mark) {
    std::vector<std::string_view> words = util::split(lines_[line].substr(mark + 1), " \t");
    const bool is_global = words.size() > 1 && words[1] == "global";
    const std::size_t at = is_global ? 2 : 1;
    if (words.size() <= at || words[0] != "gfxstack" || !words[at].starts_with("ignore=")) return;
    std::string ids(words[at].substr(words[at].find('=') + 1));
    std::size_t rest = at + 1;
    while (ids.ends_with(',') && rest < words.size()) ids += words[rest++];
    const std::string reason = util::one_line(util::join(std::span(words).subspan(rest), " "), 200);
    std::size_t first = line;
    while (first > 0 && !is_empty(line) && util::trim(lines_[first - 1]).ends_with(escape_)) --first;
    const std::size_t last = is_global ? lines_.count() : end_after(line);
    for (const std::string_view id : util::split(ids, ","))
      if (comments_.size() < kMostComments)
        comments_.push_back(
            {util::one_line(id, 60),
             reason.empty() ? "by the comment on line " + std::to_string(line + 1) : reason,
             {static_cast<std::uint32_t>(lines_.begin(line) + mark), static_cast<std::uint32_t>(lines_.end(line))},
             is_global ? 0 : first,
             last});
  }

  const dockerfile::Lines& lines_;
  char escape_;
  std::map<std::size_t, std::size_t> ends_;  // of instructions, by their first line
  std::vector<Comment> comments_;
};

}  // namespace

void apply_comments(const dockerfile::Recipe& recipe, std::vector<report::Finding>& findings) {
  const dockerfile::Lines lines(recipe.source);
  const report::Manual entries = manual();
  std::vector<report::Finding> complaints;
  for (const Comment& comment : Reader(recipe, lines).read()) {
    bool is_used = false;
    for (report::Finding& finding : findings) {
      if (finding.place->line <= comment.first || finding.place->line > comment.last + 1 ||
          finding.rule != comment.rule)
        continue;
      finding.ignored_because = comment.reason;
      is_used = true;
    }
    if (is_used) continue;
    // Other build arguments or another target may need it, so only a wrong name is sure to be a fault.
    const bool is_rule = report::find_entry(entries, comment.rule) != nullptr;
    const std::string suggestion = is_rule ? "" : report::suggest_rule(entries, comment.rule);
    complaints.push_back(
        {.rule = std::string(report::kUnusedIgnore.id),
         .severity = is_rule ? report::Severity::note : report::Severity::warning,
         .message = "the ignore of " + comment.rule + (is_rule ? " matches nothing" : " names no rule of lint"),
         .help = suggestion.empty() ? std::string(report::kUnusedIgnore.remedy) : suggestion,
         .place = place_of(comment.span, lines)});
  }
  util::append(findings, complaints);
}

}  // namespace gfxstack::lint
