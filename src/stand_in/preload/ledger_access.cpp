#include "stand_in/preload/ledger_access.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <cstdlib>
#include "stand_in/preload/basics.hpp"

namespace gfxstack::stand_in {
namespace {

std::atomic<Ledger*> mapped_ledger;
int descriptor = -1;
std::uint32_t job = 0;

Ledger* attach() {
  const char* path = std::getenv(kLedgerVariable);
  const char* number = std::getenv(kJobVariable);
  if (path == nullptr) return nullptr;
  const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  const long address = syscall(SYS_mmap, nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (address == -1) return nullptr;
  descriptor = static_cast<int>(file);
  job = static_cast<std::uint32_t>(leading_number(number == nullptr ? "" : number));
  return at_address<Ledger>(static_cast<std::uint64_t>(address));
}

template <std::size_t Count>
Note* add_to(std::array<Note, Count>& notes, std::atomic<std::uint32_t>& used, NoteKind kind, std::string_view text) {
  const std::uint32_t index = used.load() < Count ? used.fetch_add(1) : std::uint32_t{Count};
  if (index >= Count) return nullptr;
  Note& note = notes[index];
  note.kind = kind;
  note.job = job;
  text.copy(note.text.data(), note.text.size() - 1);
  return &note;
}

}  // namespace

// Two threads may both map it, which does no harm.
Ledger* ledger() {
  if (mapped_ledger.load() == nullptr) mapped_ledger.store(attach());
  return mapped_ledger.load();
}

int ledger_descriptor() { return descriptor; }

std::uint32_t job_number() { return job; }

void count_note(NoteKind kind, std::initializer_list<std::string_view> fields) {
  Ledger* const book = ledger();
  if (book == nullptr) return;
  Text<sizeof(Note::text)> text;
  for (const std::string_view& field : fields) text << (&field == fields.begin() ? "" : "\t") << field;
  const std::size_t used = std::min<std::size_t>(book->note_count.load(), book->notes.size());
  Note* found = nullptr;
  for (std::size_t index = 0; index < used && found == nullptr; ++index) {
    Note& note = book->notes[index];
    if (note.count.load() > 0 && note.kind == kind && note.job == job && text.view() == note.text.data()) found = &note;
  }
  // Messages only explain, so they leave half of the room to the notes that decide.
  if (found == nullptr && (kind != NoteKind::hip_message || used < book->notes.size() / 2))
    found = add_to(book->notes, book->note_count, kind, text.view());
  if (found != nullptr) found->count.fetch_add(1);
}

Note* add_kernel(std::string_view name) {
  return add_to(ledger()->kernels, ledger()->kernel_count, NoteKind::kernel, name);
}

}  // namespace gfxstack::stand_in
