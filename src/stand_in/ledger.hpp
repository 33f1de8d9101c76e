#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>
#include "commands/test/card_facts.hpp"

namespace gfxstack::stand_in {

inline constexpr const char* kLedgerVariable = "GFXSTACK_LEDGER";
inline constexpr const char* kTreeVariable = "GFXSTACK_STAND_IN";  // the folder with the made-up /sys and /dev
inline constexpr const char* kJobVariable = "GFXSTACK_JOB";

// HIP is told to write its log to a file with this name, which the driver reads in place of the file system.
inline constexpr std::string_view kHipLog = "/gfxstack-hip-log";

enum class NoteKind : std::uint32_t {
  kernel,       // NAME of a kernel that was launched
  hip_error,    // CALL ERROR FILE, where FILE holds the kernel that the call was about, if it was about one
  hip_message,  // TEXT that HIP logged as an error
  hip_library,  // PATH of a copy of HIP that started
  crash,        // SIGNAL PROGRAM FILE, where FILE holds the kernel that was being launched, if one was
  unsupported,  // WHAT the driver was asked for and cannot do
};

inline constexpr std::array kNoteNames{"kernel", "hip-error", "hip-message", "hip-library", "crash", "unsupported"};

struct Note {
  std::atomic<std::uint64_t> count;  // 0 until the rest has been written
  NoteKind kind;
  std::uint32_t job;
  std::array<char, 1008> text;  // its fields, with tabs between them
};

// Every process under test maps this from one file, and the supervisor reads it at the end. It starts as zeros.
struct Ledger {
  using BytesByGpu = std::array<std::atomic<std::uint64_t>, test::kMostGpus>;

  std::atomic<std::uint64_t> launches;
  std::atomic<std::uint64_t> hip_calls;
  std::atomic<std::uint64_t> peak_bytes;  // of the GPU that had the most
  std::atomic<std::uint64_t> skipped_bytes;
  std::atomic<std::uint32_t> kernel_count;
  std::atomic<std::uint32_t> note_count;

  // A process owns row N while it holds a lock on byte N of the file. So its memory is free again when it dies.
  std::array<BytesByGpu, 256> used_bytes;

  // For each job, the next bundle or file that no worker has taken yet.
  std::array<std::atomic<std::uint32_t>, 65'536> next_item;

  std::array<Note, 4096> notes;
  std::array<Note, 16'384> kernels;
};

}  // namespace gfxstack::stand_in
