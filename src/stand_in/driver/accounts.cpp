#include "stand_in/driver/accounts.hpp"

#include <fcntl.h>
#include "stand_in/driver/tree.hpp"
#include "stand_in/preload/ledger_access.hpp"

namespace gfxstack::stand_in {
namespace {

Ledger::BytesByGpu* own_row = nullptr;

struct flock lock_of_row(std::size_t row) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(row), .l_len = 1};
}

bool is_held_by_another(std::size_t row) {
  struct flock lock = lock_of_row(row);
  return syscall(SYS_fcntl, ledger_descriptor(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

Ledger::BytesByGpu* take_row() {
  for (std::size_t row = 0; row < ledger()->used_bytes.size(); ++row) {
    struct flock lock = lock_of_row(row);
    if (syscall(SYS_fcntl, ledger_descriptor(), F_SETLK, &lock) != 0) continue;
    for (std::atomic<std::uint64_t>& bytes : ledger()->used_bytes[row]) bytes.store(0);
    return &ledger()->used_bytes[row];
  }
  count_note(NoteKind::unsupported, {"GPU memory for this many processes at once"});
  return nullptr;
}

}  // namespace

std::uint64_t used_bytes(std::uint32_t gpu) {
  if (ledger() == nullptr || gpu >= test::kMostGpus) return 0;
  std::uint64_t total = 0;
  for (std::size_t row = 0; row < ledger()->used_bytes.size(); ++row) {
    const Ledger::BytesByGpu& bytes = ledger()->used_bytes[row];
    if (bytes[gpu].load() > 0 && (&bytes == own_row || is_held_by_another(row))) total += bytes[gpu].load();
  }
  return total;
}

bool charge(std::uint32_t gpu, std::uint64_t bytes) {
  if (own_row == nullptr) own_row = take_row();
  if (own_row == nullptr || gpu >= card().count || bytes > card().memory) return false;
  // It is charged first, so that two processes cannot both get the last of it.
  (*own_row)[gpu].fetch_add(bytes);
  const std::uint64_t total = used_bytes(gpu);
  if (total > card().memory) {
    refund(gpu, bytes);
    return false;
  }
  std::uint64_t peak = ledger()->peak_bytes.load();
  while (peak < total && !ledger()->peak_bytes.compare_exchange_weak(peak, total)) {
  }
  return true;
}

void refund(std::uint32_t gpu, std::uint64_t bytes) {
  if (own_row != nullptr) (*own_row)[gpu].fetch_sub(bytes);
}

void forget_account() { own_row = nullptr; }

int open_used_bytes(std::string_view path) {
  // A file beside it has the GPU's index.
  std::array<char, 16> index{};
  PathText name;
  const long source = syscall(SYS_openat, AT_FDCWD, (name << path << ".gpu").c_str(), O_RDONLY | O_CLOEXEC);
  if (source < 0) return -1;
  syscall(SYS_read, source, index.data(), index.size() - 1);
  syscall(SYS_close, source);
  Text<32> text;
  text << used_bytes(static_cast<std::uint32_t>(leading_number(index.data()))) << "\n";
  const long file = syscall(SYS_memfd_create, "used", 1);
  syscall(SYS_pwrite64, file, text.c_str(), text.view().size(), 0);
  return static_cast<int>(file);
}

}  // namespace gfxstack::stand_in
