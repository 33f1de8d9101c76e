#include "stand_in/supervisor/plan.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <span>
#include <system_error>
#include "base/util/text.hpp"

namespace gfxstack::stand_in {

Plan Plan::read(const std::string& folder) {
  Plan plan{.folder = folder};
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const char* equals = std::strchr(*entry, '='))
      plan.variables.emplace(std::string_view(*entry, equals), equals + 1);
  Variables settings;
  std::ifstream file(folder + "/plan");
  for (std::string line; std::getline(file, line);) {
    const test::Record record = test::decode(line);
    if (record.at(0) == "setting" || record[0] == "variable") {
      (record[0] == "setting" ? settings : plan.variables)[record.at(1)] = record.at(2);
    } else if (record[0] == "runtime") {
      plan.runtimes.push_back({record.at(1), {record.begin() + 2, record.end()}});
    } else {
      plan.jobs.push_back({record[0], {record.begin() + 1, record.end()}});
    }
  }
  plan.work_folder = settings.at("work");
  plan.deadline = Clock::now() + std::chrono::seconds(std::stol(settings.at("seconds")));
  plan.workers = std::stoul(settings.at("workers"));
  plan.port = static_cast<unsigned>(std::stoul(settings.at("port")));
  plan.ready_path = settings.at("ready-path");
  return plan;
}

Variables Plan::variables_for(const std::string& kind, std::size_t number) const {
  const bool is_sweep = kind == "sweep";
  Variables result = variables;
  std::string& preloaded = result["LD_PRELOAD"];
  preloaded =
      folder + "/driver.so" + (is_sweep ? ":" + folder + "/sweep.so" : "") + (preloaded.empty() ? "" : ":" + preloaded);
  result[kTreeVariable] = folder + "/tree";
  result[kLedgerVariable] = ledger_file();
  result[kJobVariable] = std::to_string(number);
  // Level 3 with the mask 1 logs each call. A sweep sees its own results, and needs only the error messages.
  result["AMD_LOG_LEVEL"] = is_sweep ? "1" : "3";
  result["AMD_LOG_MASK"] = is_sweep ? "2147483647" : "1";
  result["AMD_LOG_LEVEL_FILE"] = kHipLog;
  return result;
}

void send(const test::Record& record) {
  const std::string line = test::encode(record);
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);
}

// A process under test may become another user, so anyone in the container can write to it.
Ledger& create_ledger(const Plan& plan) {
  const int file = open(plan.ledger_file().c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool is_made = file >= 0 && fchmod(file, 0666) == 0 && ftruncate(file, sizeof(Ledger)) == 0;
  void* const address =
      is_made ? mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (address == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot make " + plan.ledger_file());
  return *static_cast<Ledger*>(address);
}

// The processes under test can write anything there, so every count and kind is checked.
std::vector<test::Record> notes_in(const Ledger& ledger) {
  std::vector<test::Record> records;
  const auto add = [&](std::span<const Note> notes, std::size_t used) {
    for (const Note& note : notes.first(std::min(used, notes.size()))) {
      const auto kind = static_cast<std::size_t>(note.kind);
      if (note.count.load() == 0 || kind >= kNoteNames.size()) continue;
      test::Record& record = records.emplace_back(
          test::Record{kNoteNames.at(kind), std::to_string(note.job), std::to_string(note.count.load())});
      for (const std::string_view field :
           util::split({note.text.data(), strnlen(note.text.data(), note.text.size())}, "\t"))
        record.emplace_back(field);
    }
  };
  add(ledger.notes, ledger.note_count.load());
  add(ledger.kernels, ledger.kernel_count.load());
  return records;
}

}  // namespace gfxstack::stand_in
