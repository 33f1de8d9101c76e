// usage: supervisor FOLDER
//
// The first process of a container under test. It is static, so that it needs nothing of the image. It runs the plan in
// FOLDER with the driver preloaded, keeps to the time limit, and prints what happened as records.

#include <algorithm>
#include <cstdio>

#include "stand_in/supervisor/command.hpp"
#include "stand_in/supervisor/pool.hpp"
#include "stand_in/supervisor/processes.hpp"
#include "stand_in/sweep/sweep.hpp"

namespace gfxstack::stand_in {
namespace {

// Returns the copies of HIP that the command used or, if it used none, those of the image.
std::vector<Runtime> runtimes_to_ask(const Plan& plan, const Ledger& ledger) {
  constexpr std::size_t kMost = 4;
  std::vector<Runtime> used;
  for (const test::Record& note : notes_in(ledger)) {
    if (note[0] != kNoteNames[static_cast<std::size_t>(NoteKind::hip_library)] || used.size() == kMost) continue;
    used.push_back(
        {note.back(),
         {plan.folder + "/empty", std::string(kSweepOption) + "runtime", note.back(), "--open", note.back()}});
  }
  return used.empty() ? plan.runtimes : used;
}

void supervise(const Plan& plan) {
  const Ledger& ledger = create_ledger(plan);
  send({"started"});
  const bool has_command = !plan.jobs.empty() && plan.jobs[0].kind == "command";
  if (has_command) {
    run_command(plan, 0, ledger);
  } else {
    const auto works = [&](const Runtime& runtime) { return probe(plan, runtime); };
    if (plan.runtimes.empty() || std::ranges::count_if(plan.runtimes, works) > 0) run_pool(plan, ledger);
    kill_descendants();
  }
  send({"totals", std::to_string(ledger.launches.load()), std::to_string(ledger.hip_calls.load()),
        std::to_string(ledger.peak_bytes.load()), std::to_string(ledger.skipped_bytes.load())});
  // A launch shows that HIP works. Without one, the command may have fallen back to the CPU in silence.
  if (has_command && ledger.launches.load() == 0)
    for (const Runtime& runtime : runtimes_to_ask(plan, ledger)) probe(plan, runtime);
  for (test::Record note : notes_in(ledger)) {
    note.insert(note.begin(), "note");
    send(note);
  }
  send({"finished"});
}

}  // namespace
}  // namespace gfxstack::stand_in

int main(int argc, char** argv) {
  using namespace gfxstack::stand_in;
  adopt_orphans();
  int status = 0;
  try {
    supervise(Plan::read(argc == 2 ? argv[1] : ""));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "the supervisor stopped: %s\n", error.what());
    status = 2;
  }
  kill_descendants();
  return status;
}
