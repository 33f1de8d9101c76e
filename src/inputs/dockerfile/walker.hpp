#pragma once

#include "inputs/dockerfile/expander.hpp"
#include "inputs/dockerfile/programs.hpp"

namespace gfxstack::dockerfile {

// Goes through scripts as a shell would, and adds what they do to the last step of a trace. Where a condition cannot
// be told it takes every branch, and what those set is unknown afterwards.
class Walker {
 public:
  Walker(Trace& trace, Budget& budget, std::function<bool(const Part&)> on_unset);

  // As a process of its own, in the step's folder. The words are a shell with its options and script, or any command.
  void run(const std::vector<Text>& words, Span span);

 private:
  enum class Status { yes, no, maybe, likely };  // `likely` is a command that is meant to succeed

  // What surrounds a command.
  struct Context {
    OnFailure on_failure = OnFailure::stops;
    Span forgiver;
    bool is_last = true;  // its status is that of the script
    bool is_conditional = false;
    bool is_inline = false;    // within `sh -c`
    bool is_enclosed = false;  // by parentheses or braces
  };

  // What a child process cannot change.
  struct Process {
    std::string folder;
    std::string last_folder;
    std::vector<std::string> pushed;
    bool exits_on_error = false;
    bool has_pipefail = false;
    Base::Shell shell = Base::Shell::unknown;
  };

  // walker.cpp: lists and compound commands
  Status walk(const List& list, const Context& context);
  Status walk(const Chain& chain, const Context& context);
  Status walk(const Pipeline& pipeline, const Context& context);
  Status walk(const Node& node, const Context& context);
  Context context_of_link(const Chain& chain, std::size_t link, std::size_t next_or, Context context) const;
  void walk_condition(const Node& node, const Context& context);
  void walk_choice(const Node& node, const Context& context);
  void walk_for_each(const Node& node, const Context& context);
  void perhaps(const std::function<void()>& action);
  void in_child(const std::function<void()>& action);
  std::string substitute(const List& list);

  // simple_command.cpp
  Status walk_simple(const Node& node, const Context& context);
  std::vector<Text> expand(const Word& word, std::vector<Span>& spans);
  void assign(const Text& assignment, Span span, bool exports);
  std::vector<Redirection> redirect(const Node& node, std::string& input);
  void record_writes(const std::vector<Redirection>& redirections, Span span);
  const Command& record(std::span<const Text> words, std::span<const Span> spans, Span span, const Context& context);
  Status run_builtin(const Command& command, std::span<const Text> words, const Context& context);
  void change_folder(const Command& command);
  void call(const List& function, const Command& command, Context context);
  void run_shell(const ShellCall& call, const Text& script, Context context);
  void run_text(const Text& script, const Context& context);
  void note_bash_only(Span span, std::string what);

  Trace& trace_;
  Budget& budget_;
  Expander expander_;
  Process process_;
  std::string output_;  // of the last command
  std::string input_;   // of the next
  std::size_t depth_ = 0;
  std::vector<std::unique_ptr<Script>> scripts_;
  std::map<std::string, const List*> functions_;
};

}  // namespace gfxstack::dockerfile
