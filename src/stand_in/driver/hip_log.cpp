#include "stand_in/driver/hip_log.hpp"

#include <utility>
#include "stand_in/driver/queues.hpp"
#include "stand_in/preload/ledger_access.hpp"
#include "stand_in/preload/objects.hpp"

namespace gfxstack::stand_in {
namespace {

constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr int kMostMessages = 16;

// Each line is written by the thread that made the call.
thread_local std::uint64_t current_kernel = 0;
std::atomic<int> messages{0};

std::string_view name_before(std::string_view line, std::size_t end) {
  const std::string_view start = line.substr(0, end);
  return start.substr(start.find_last_not_of(kNameCharacters) + 1);
}

bool takes_kernel(std::string_view call) {
  return (contains(call, "Launch") && contains(call, "Kernel") && !contains(call, "Module")) ||
         call.starts_with("hipFuncGetAttributes") || call.starts_with("hipOccupancyMaxPotential");
}

void read_result(std::string_view call, std::string_view rest) {
  const std::string_view result = rest.substr(0, rest.find_first_not_of(kNameCharacters));
  const std::uint64_t kernel = std::exchange(current_kernel, 0);
  ledger()->hip_calls.fetch_add(1);
  if (contains(call, "Launch")) wake_queues();
  // HIP logs some of its own steps too. `init` fails for every library that lacks code, even one that is never used.
  if (!call.starts_with("hip") || (!result.starts_with("hipError") && !result.starts_with("HIPRTC_ERROR"))) return;
  count_note(NoteKind::hip_error,
             {call, result, path_of_object(kernel == 0 ? nullptr : object_holding(kernel)).view()});
}

void read_line(std::string_view line) {
  constexpr std::string_view kResult = ": Returned ";
  constexpr std::string_view kFirstArgument = " ( 0x";
  constexpr std::string_view kTime = " us: ";
  if (const std::size_t result = line.find(kResult); result != std::string_view::npos) {
    read_result(name_before(line, result), line.substr(result + kResult.size()));
  } else if (line.starts_with(":0:") || line.starts_with(":1:")) {
    if (contains(line, kTime) && messages.fetch_add(1) < kMostMessages)
      count_note(NoteKind::hip_message, {line.substr(line.find(kTime) + kTime.size())});
  } else if (const std::size_t first = line.find(kFirstArgument); first != std::string_view::npos) {
    if (takes_kernel(name_before(line, first)))
      current_kernel = leading_number(line.substr(first + kFirstArgument.size()), 16);
  }
}

ssize_t write_log(void*, const char* bytes, std::size_t size) {
  for (std::string_view rest(bytes, size); !rest.empty() && ledger() != nullptr;) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    read_line(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return static_cast<ssize_t>(size);
}

// HIP asks how long its log is, and would open one again that has no length.
int seek_log(void*, off64_t* position, int) {
  *position = 0;
  return 0;
}

}  // namespace

FILE* open_hip_log() {
  FILE* const stream = fopencookie(nullptr, "w", {.write = write_log, .seek = seek_log});
  if (stream != nullptr) setvbuf(stream, nullptr, _IOLBF, 0);
  return stream;
}

std::uint64_t kernel_in_progress() { return current_kernel; }

}  // namespace gfxstack::stand_in
