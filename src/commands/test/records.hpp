#pragma once

// How `test` and the supervisor in the container talk: in lines of fields, of which the first is the kind.
//
// The plan, a file that the supervisor reads:
//   setting NAME VALUE          work (a writable folder), seconds, workers, port or ready-path
//   variable NAME VALUE         for every process
//   runtime LIBRARY ARGV...     a sweep that asks one copy of HIP for its GPUs
//   command|framework|sweep ARGV...     a job; jobs are numbered from 0
//
// The supervisor's output:
//   started, finished
//   output TEXT                 a line of the command's output
//   step JOB WHAT FIELD...      a line of a sweep; stand_in/sweep/sweep.hpp lists them
//   end JOB HOW VALUE ITEM TAIL     a process ended: exited, signalled, timed-out, unstartable or ready
//   runtime LIBRARY STATE CONTROL DETAIL     listed, unlisted, unloadable or unanswered; CONTROL is 1 if it listed the
//   control GPU note KIND JOB COUNT FIELD...     an entry of the ledger; stand_in/ledger.hpp lists them totals LAUNCHES
//   HIP-CALLS PEAK-BYTES SKIPPED-BYTES

#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::test {

using Record = std::vector<std::string>;

// A line without this start is not a record. The engine may have printed it.
inline constexpr std::string_view kRecordStart = "gfxstack\t";

inline std::string encode(const Record& record) {
  std::string line(kRecordStart);
  for (const std::string& field : record) {
    for (const char c : field) line += c == '\t' ? "\\t" : c == '\n' ? "\\n" : c == '\\' ? "\\\\" : std::string(1, c);
    line += &field == &record.back() ? '\n' : '\t';
  }
  return line;
}

// Returns no fields for a line that is not a record.
inline Record decode(std::string_view line) {
  if (!line.starts_with(kRecordStart)) return {};
  Record record(1);
  for (std::size_t at = kRecordStart.size(); at < line.size(); ++at) {
    if (line[at] == '\t') {
      record.emplace_back();
    } else if (line[at] != '\\') {
      record.back() += line[at];
    } else if (++at < line.size()) {
      record.back() += line[at] == 't' ? '\t' : line[at] == 'n' ? '\n' : line[at];
    }
  }
  return record;
}

}  // namespace gfxstack::test
