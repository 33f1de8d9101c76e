#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>
#include "commands/test/records.hpp"
#include "stand_in/ledger.hpp"

namespace gfxstack::stand_in {

using Clock = std::chrono::steady_clock;
using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

struct Job {
  std::string kind;  // command, framework or sweep
  Words argv;
};

struct Runtime {
  std::string library;
  Words argv;
};

// What `test` asks of the supervisor. commands/test/records.hpp has its format.
struct Plan {
  std::string folder;  // that holds the plan, the programs and the trees
  std::string work_folder;
  Clock::time_point deadline;
  std::size_t workers = 1;
  unsigned port = 0;
  std::string ready_path;
  Variables variables;  // the supervisor's own, with the plan's laid over them
  std::vector<Runtime> runtimes;
  std::vector<Job> jobs;

  static Plan read(const std::string& folder);

  // Returns the variables with which a job of that kind and number starts.
  Variables variables_for(const std::string& kind, std::size_t number) const;

  std::string ledger_file() const { return work_folder + "/gfxstack-ledger"; }
};

// Writes a record to standard output, for `test`.
void send(const test::Record& record);

// Makes the ledger's file and maps it.
Ledger& create_ledger(const Plan& plan);

// Returns the ledger's notes that are whole, each as its kind, job and count followed by its fields.
std::vector<test::Record> notes_in(const Ledger& ledger);

}  // namespace gfxstack::stand_in
