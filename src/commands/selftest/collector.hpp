#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/file.hpp"
#include "commands/selftest/result.hpp"

namespace gfxstack::selftest {

// Picks the payload's lines out of a job's output, and joins those that `srun --label` broke into pieces. It also takes
// results that a JSON tool has written again, with other spacing, in another order or over several lines.
class Collector {
 public:
  Collector() = default;
  // Results point into it.
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  void read(const util::File& file);
  void read(std::string_view output);

  const std::vector<Result>& results() const { return results_; }
  // The node of each line that is cut or altered; empty where even that is lost.
  const std::vector<std::string>& damaged() const { return damaged_; }

  // Each file that held no result, not even a damaged one, with the cause where its start shows one.
  const std::vector<std::string>& empty_files() const { return empty_files_; }

 private:
  void add_line(std::string_view line);
  void add_rewritten_line(const std::string& label, std::string_view line);
  void add_objects(std::string_view text);
  void add_piece(const std::string& label, std::string_view piece);
  bool accept(std::string_view text);
  void give_up_on(const std::string& label);
  void end_input();

  CopyNames names_;
  std::vector<Result> results_;
  std::vector<std::string> damaged_;
  std::vector<std::string> empty_files_;
  std::map<std::string, std::string> indented_;    // the lines so far of an object that spans several, by task label
  std::map<std::string, std::string> unfinished_;  // by task label
};

}  // namespace gfxstack::selftest
