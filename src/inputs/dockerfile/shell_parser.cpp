// The grammar of the POSIX shell, and as much of Bash's as is needed to read past it.

#include <algorithm>
#include <utility>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::dockerfile {
namespace {

constexpr std::string_view kStops = " \t\r\v\f\n;&|<>()";
constexpr std::size_t kLongestKeyword = 9;

class ShellParser {
 public:
  ShellParser(const Text& text, std::size_t depth) : in_{.text = text, .depth = depth} {
    in_.read_substitution = [this] { return read_until(")", in_.at - 2); };
  }

  Script run() {
    Script script;
    try {
      read_list(script.list);
      if (!in_.at_end()) unexpected();
    } catch (const ShellSyntaxError& error) {
      // A keyword that became an argument is the cause, and the rest only its effect.
      if (std::ranges::count(in_.oddities, Oddity::Kind::stray_keyword, &Oddity::kind) == 0)
        in_.oddities.push_back(suspect_.value_or(error.oddity));
    }
    script.oddities = std::move(in_.oddities);
    return script;
  }

 private:
  struct Document {
    std::string name;
    bool strips_tabs = false;
    bool expands = false;
    std::shared_ptr<Word> body;
  };

  [[noreturn]] void unexpected() {
    if (in_.at_end()) in_.fail(in_.at, "the script ends where a command must follow");
    const std::size_t begin = in_.at;
    in_.at += std::max<std::size_t>(peek().size(), 1);
    in_.fail(begin, "`" + util::one_line(in_.text.part(begin, in_.at).value()) + "` cannot stand here");
  }

  // The next word, if it is short enough for a keyword.
  std::string_view peek() const {
    const std::string_view start = in_.rest().substr(0, kLongestKeyword);
    return start.substr(0, start.find_first_of(kStops));
  }

  bool take_keyword(std::string_view keyword) { return peek() == keyword && in_.take(keyword); }

  void skip_blanks() {
    while (!in_.at_end() && (is_blank(in_.rest()[0]) || in_.rest().starts_with("\\\n")))
      in_.at += is_blank(in_.rest()[0]) ? 1U : 2U;
    if (in_.rest().starts_with('#')) in_.at += std::min(in_.rest().find('\n'), in_.rest().size());
  }

  void skip_lines() {
    for (skip_blanks(); in_.take("\n"); skip_blanks())
      for (const Document& document : std::exchange(documents_, {})) read_document(document);
  }

  void read_document(const Document& document) {
    Text body;
    while (!in_.at_end()) {
      while (document.strips_tabs && in_.take("\t")) continue;
      const std::string_view line = in_.rest().substr(0, in_.rest().find('\n'));
      const std::size_t begin = std::exchange(in_.at, std::min(in_.at + line.size() + 1, in_.text.size()));
      if (line == document.name) break;
      body.add(in_.text.part(begin, in_.at));
    }
    *document.body = {.parts = {{.is_quoted = true, .text = body}}, .span = body.span()};
    if (!document.expands) return;
    try {
      *document.body = ShellParser(body, in_.depth).in_.read("", true);
    } catch (const ShellSyntaxError&) {
      document.body->parts[0].kind = Part::Kind::unknown;
    }
  }

  bool at_end_of_list() const {
    return in_.at_end() || in_.rest().starts_with(')') || in_.rest().starts_with(";;") ||
           in_.rest().starts_with(";&") || is_one_of(peek(), {"then", "elif", "else", "fi", "do", "done", "esac", "}"});
  }

  void read_list(List& list) {
    const Nesting nesting(in_.depth);
    for (skip_lines(); !at_end_of_list(); skip_lines()) {
      list.push_back(read_chain());
      if (!at_end_of_list() && !in_.take(";") && !in_.take("&") && !in_.rest().starts_with('\n')) unexpected();
    }
  }

  void expect(std::string_view closer, std::size_t opener) {
    if (closer == ")" ? in_.take(closer) : take_keyword(closer)) return;
    if (!in_.at_end()) unexpected();
    in_.fail(opener, "this has no `" + std::string(closer) + "`");
  }

  List read_until(std::string_view closer, std::size_t opener) {
    List list;
    read_list(list);
    expect(closer, opener);
    return list;
  }

  Chain read_chain() {
    Chain chain{read_pipeline(false)};
    while (in_.rest().starts_with("&&") || in_.rest().starts_with("||")) {
      const bool is_or = in_.rest()[0] == '|';
      in_.at += 2;
      skip_lines();
      chain.push_back(read_pipeline(is_or));
    }
    return chain;
  }

  Pipeline read_pipeline(bool follows_or) {
    Pipeline pipeline{.follows_or = follows_or, .is_negated = take_keyword("!")};
    for (;; skip_lines()) {
      pipeline.commands.push_back(read_command());
      if (in_.rest().starts_with("||") || !in_.take("|")) return pipeline;
      if (in_.take("&")) in_.note_bash_only(in_.at - 2, "`|&`");
    }
  }

  Node read_command() {
    const Nesting nesting(in_.depth);
    skip_blanks();
    if (at_end_of_list()) unexpected();
    const std::size_t begin = in_.at;
    if (take_keyword("time")) skip_blanks();
    Node node = read_compound(begin);
    std::size_t end = in_.at;
    for (skip_blanks(); read_redirect(node) || (node.kind == Node::Kind::simple && read_argument(node)); skip_blanks())
      end = in_.at;
    if (end == begin) unexpected();
    if (node.kind == Node::Kind::simple && node.words.size() == 1 && in_.take("(")) read_function(node, begin);
    node.span = in_.text.span(begin, end);
    return node;
  }

  // An empty simple command if none starts here.
  Node read_compound(std::size_t begin) {
    if (take_keyword("if")) return read_condition(begin);
    if (take_keyword("for")) return read_for(begin);
    if (take_keyword("case")) return read_choice(begin);
    if (take_keyword("while") || take_keyword("until"))
      return {.kind = Node::Kind::loop, .lists = {read_until("do", begin), read_until("done", begin)}};
    if (take_keyword("{")) return {.kind = Node::Kind::group, .lists = {read_until("}", begin)}};
    if (take_keyword("[[")) return skip_bash_test("[[", " ]]", begin);
    if (in_.rest().starts_with("(( ") && in_.take("((")) return skip_bash_test("((", "))", begin);
    if (in_.take("(")) return {.kind = Node::Kind::subshell, .lists = {read_until(")", begin)}};
    if (!take_keyword("function")) return {};
    in_.note_bash_only(begin, "`function`");
    skip_blanks();
    Node node{.words = {in_.read(kStops)}};
    skip_blanks();
    read_function(node, begin, in_.take("("));
    return node;
  }

  void read_function(Node& node, std::size_t begin, bool has_parentheses = true) {
    skip_blanks();
    if (has_parentheses) expect(")", begin);
    skip_lines();
    node.kind = Node::Kind::function;
    node.lists.emplace_back().emplace_back().emplace_back().commands.push_back(read_command());
  }

  Node skip_bash_test(const std::string& opener, std::string_view closer, std::size_t begin) {
    in_.note_bash_only(begin, "`" + opener + "`");
    const std::size_t length = in_.rest().find(closer);
    if (length == std::string_view::npos) in_.fail(begin, "this " + opener + " is never closed");
    in_.at += length + closer.size();
    return {.kind = Node::Kind::opaque};
  }

  Node read_condition(std::size_t begin) {
    Node node{.kind = Node::Kind::condition};
    do {
      node.lists.push_back(read_until("then", begin));
      ++open_conditions_;
      read_list(node.lists.emplace_back());
      --open_conditions_;
    } while (take_keyword("elif"));
    if (take_keyword("else")) read_list(node.lists.emplace_back());
    expect("fi", begin);
    return node;
  }

  Node read_for(std::size_t begin) {
    skip_blanks();
    Node node = in_.take("((") ? skip_bash_test("((", "))", begin) : Node{.words = {in_.read(kStops)}};
    node.kind = node.words.empty() ? Node::Kind::loop : Node::Kind::for_each;
    skip_lines();
    if (take_keyword("in")) {
      for (skip_blanks(); read_argument(node); skip_blanks()) continue;
    } else if (node.kind == Node::Kind::for_each) {
      node.words.push_back({.parts = {{.kind = Part::Kind::unknown}}});
    }
    in_.take(";");
    skip_lines();
    expect("do", begin);
    node.lists.push_back(read_until("done", begin));
    return node;
  }

  Node read_choice(std::size_t begin) {
    skip_blanks();
    Node node{.kind = Node::Kind::choice, .words = {in_.read(kStops)}};
    skip_lines();
    expect("in", begin);
    for (skip_lines(); !in_.at_end() && peek() != "esac"; skip_lines()) {
      in_.take("(");
      std::vector<Word>& patterns = node.patterns.emplace_back();
      do {
        skip_blanks();
        patterns.push_back(in_.read(kStops));
        skip_blanks();
      } while (in_.take("|"));
      expect(")", begin);
      read_list(node.lists.emplace_back());
      if (!in_.take(";;&") && !in_.take(";;") && !in_.take(";&")) break;
    }
    expect("esac", begin);
    return node;
  }

  bool read_argument(Node& node) {
    const std::size_t begin = in_.at;
    if (in_.take("<(") || in_.take(">(")) {
      in_.note_bash_only(begin, "process substitution");
      const Part part{.kind = Part::Kind::command, .script = std::make_shared<List>(read_until(")", begin))};
      node.words.push_back({{part}, in_.text.span(begin, in_.at)});
      return true;
    }
    Word word = in_.read(kStops);
    if (in_.at == begin) return false;
    if (in_.rest().starts_with('(') && util::has(std::string_view("=!@+*?"), in_.text.value()[in_.at - 1])) {
      in_.note_bash_only(begin, in_.text.value()[in_.at - 1] == '=' ? "an array" : "an extended pattern");
      in_.read(")");
      expect(")", begin);
      in_.read(kStops);
      word.parts.push_back({.kind = Part::Kind::unknown});
    }
    if (!node.words.empty()) look_for_keyword(word, node);
    if (!word.parts.empty()) node.words.push_back(std::move(word));
    return true;
  }

  void look_for_keyword(const Word& word, const Node& node) {
    if (!is_one_of(word.plain(), {"then", "elif", "else", "fi", "do", "done"})) return;
    const Oddity oddity{Oddity::Kind::stray_keyword, word.span, std::string(word.plain())};
    const bool is_prose = is_one_of(node.words[0].plain(), {"echo", "printf"}) && !node.words.back().plain().empty();
    // Without its `else` a script still parses, and does the wrong thing.
    if (word.plain() == "else" && open_conditions_ > 0 && !is_prose) in_.oddities.push_back(oddity);
    if (!suspect_ || !is_prose) suspect_ = oddity;
  }

  bool read_redirect(Node& node) {
    const std::size_t begin = in_.at;
    const std::string_view rest = in_.rest();
    const std::size_t digits = !rest.empty() && rest[0] >= '0' && rest[0] <= '9' ? 1 : 0;
    std::string_view operation;
    for (const std::string_view one : {"<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", "<>", ">|", ">", "<"})
      if (operation.empty() && rest.substr(digits).starts_with(one)) operation = one;
    if (operation.empty() || (operation.size() == 1 && rest.substr(digits + 1).starts_with('('))) return false;
    in_.at += digits + operation.size();
    if (operation == "<<<" || operation.starts_with('&')) in_.note_bash_only(begin, "`" + std::string(operation) + "`");
    skip_blanks();
    Node target;
    if (!read_argument(target) || target.words.empty()) unexpected();
    node.redirects.push_back({std::string(rest.substr(0, digits + operation.size())), in_.text.span(begin, in_.at),
                              std::make_shared<Word>(std::move(target.words[0]))});
    if (operation != "<<" && operation != "<<-") return true;
    Document document{.strips_tabs = operation == "<<-", .body = node.redirects.back().target};
    document.expands = !document.body->plain().empty();
    for (const Part& part : std::exchange(document.body->parts, {{.kind = Part::Kind::unknown}}))
      document.name += part.text.value();
    documents_.push_back(std::move(document));
    return true;
  }

  WordReader in_;
  std::vector<Document> documents_;  // whose bodies start on the next line
  std::size_t open_conditions_ = 0;
  std::optional<Oddity> suspect_;
};

}  // namespace

Script parse_shell(const Text& text, std::size_t depth) { return ShellParser(text, depth).run(); }

}  // namespace gfxstack::dockerfile
