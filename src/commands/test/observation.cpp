#include "commands/test/observation.hpp"

#include <algorithm>
#include <array>
#include "base/util/text.hpp"

namespace gfxstack::test {
namespace {

// A record's fields. Those that it lacks read as empty or zero.
class Fields {
 public:
  explicit Fields(const Record& record) : record_(record) {}

  std::string operator[](std::size_t index) const { return index < record_.size() ? record_[index] : ""; }

  // A few numbers can be added up without overflow.
  std::uint64_t number(std::size_t index) const {
    return std::min(util::parse_unsigned((*this)[index]).value_or(0), std::uint64_t{1} << 48U);
  }
  std::uint64_t count(std::size_t index) const { return std::min<std::uint64_t>(number(index), UINT32_MAX); }
  int small_number(std::size_t index) const { return static_cast<int>(number(index) % 1024); }

 private:
  const Record& record_;
};

void take_step(const Fields& field, JobResult& job) {
  const std::string what = field[2];
  if (what == "loaded") job.is_loaded = true;
  if (what == "load-error") job.load_error = field[3];
  if (what == "no-device") job.no_device = field[3];
  if (what == "items") job.items = field.number(3);
  if (what != "done") return;
  ++job.items_done;
  job.loaded += field.count(4);
  job.failed += field.count(5);
  if (field.count(5) > 0) job.failures.push_back({field.number(3), field.count(4), field.count(5), field[6], field[7]});
}

void take_ending(const Fields& field, JobResult& job) {
  constexpr auto kWays = std::to_array<std::string_view>({"exited", "signalled", "timed-out", "unstartable", "ready"});
  const auto* const how = std::ranges::find(kWays, field[2]);
  if (how != kWays.end())
    job.endings.push_back({static_cast<Ending::How>(how - kWays.begin()), field.small_number(3),
                           util::parse_unsigned(field[4]), field[5]});
}

// HIP 5 starts a message with "[pid:6 tid:0x7f35]".
std::string message_in(const std::string& text) {
  const std::string_view message = util::trim(text);
  return std::string(message.starts_with("[pid:") ? util::trim(message.substr(message.find(']') + 1)) : message);
}

void take_note(const Fields& field, Observation& observation) {
  const std::string kind = field[1];
  if (kind == "hip-library") observation.has_used_hip = true;
  if (kind == "unsupported") observation.unsupported.insert(field[4]);
  if (kind == "kernel") observation.launches_by_kernel[field[4]] += field.count(3);
  if (field.number(2) >= observation.jobs.size()) {
    if (kind == "hip-message") observation.probe_messages.push_back(message_in(field[4]));
    return;
  }
  JobResult& job = observation.jobs[field.number(2)];
  if (kind == "kernel") job.launches += field.count(3);
  if (kind == "hip-error") job.hip_errors.push_back({field[4], field[5], field[6], field.count(3)});
  if (kind == "hip-message") job.hip_messages.push_back(message_in(field[4]));
  if (kind == "crash") job.crashes.push_back({field.small_number(4), field[5], field[6]});
}

}  // namespace

void Observation::take(const Record& record) {
  const Fields field(record);
  const std::string kind = field[0];
  const bool is_of_a_job = field.number(1) < jobs.size();
  if (kind == "started") has_started = true;
  if (kind == "finished") has_finished = true;
  if (kind == "step" && is_of_a_job) take_step(field, jobs[field.number(1)]);
  if (kind == "end" && is_of_a_job) take_ending(field, jobs[field.number(1)]);
  if (kind == "note") take_note(field, *this);
  if (kind == "runtime")
    runtimes.push_back({field[1], field[2] != "unloadable", field[2] == "listed", field[3] == "1", field[4]});
  if (kind != "totals") return;
  launches = field.number(1);
  hip_calls = field.number(2);
  peak_bytes = field.number(3);
  skipped_bytes = field.number(4);
}

}  // namespace gfxstack::test
