#include "stand_in/driver/copies.hpp"

#include <sys/mman.h>
#include <cstring>
#include <span>
#include "stand_in/driver/kernel_abi.hpp"
#include "stand_in/driver/memory.hpp"
#include "stand_in/preload/basics.hpp"
#include "stand_in/preload/ledger_access.hpp"

namespace gfxstack::stand_in {
namespace {

constexpr std::string_view kHipsOwn = "__amd_rocclr_";
constexpr u64 kPage = 4096;

// A kernel's arguments, as words of 64 bits. Two arguments of 32 bits share one.
using Arguments = std::array<u64, 16>;

u64 low(u64 word) { return word & UINT32_MAX; }
u64 high(u64 word) { return word >> 32U; }

// A range can go on through several allocations, as in memory that was mapped piece by piece.
u64 rest_of_allocation(u64 address) {
  const Allocation* const found = allocation_holding(address);
  return found == nullptr ? 0 : found->address + found->size - address;
}

bool copy(u64 to, u64 from, u64 size) {
  for (u64 part = 0; size > 0; to += part, from += part, size -= part) {
    part = std::min({size, rest_of_allocation(to), rest_of_allocation(from)});
    if (part == 0) return false;
    const std::string_view source(host_range(from, part), part);
    // Older run times copy their code objects like this, and the kernels' names are read from there.
    if (source.starts_with("\177ELF") || may_write(to, part)) std::memmove(host_range(to, part), source.data(), part);
  }
  return true;
}

// Whole pages of GPU memory are zeroed by giving them back.
void zero(u64 address, u64 size) {
  const u64 first = (address + kPage - 1) / kPage * kPage;
  const u64 end = (address + size) / kPage * kPage;
  const bool gives_back = first < end && allocation_holding(address)->kind != Allocation::Kind::host &&
                          syscall(SYS_madvise, first, end - first, MADV_DONTNEED) == 0;
  std::memset(host_range(address, size), 0, gives_back ? first - address : size);
  if (gives_back) std::memset(at_address<char>(end), 0, address + size - end);
}

bool fill(u64 to, u64 size, std::string_view pattern) {
  for (u64 done = 0, part = 0; done < size; done += part) {
    part = std::min(size - done, rest_of_allocation(to + done));
    if (part == 0 || pattern.empty()) return false;
    if (pattern.find_first_not_of('\0') == std::string_view::npos) {
      zero(to + done, part);
    } else if (may_write(to + done, part)) {
      char* const bytes = host_range(to + done, part);
      for (u64 at = 0; at < std::min<u64>(part, pattern.size()); ++at)
        bytes[at] = pattern[(done + at) % pattern.size()];
      for (u64 have = pattern.size(); have < part; have *= 2)
        std::memcpy(bytes + have, bytes, std::min(have, part - have));
    }
  }
  return true;
}

std::string_view pattern_at(u64 address, u64 size) {
  const char* const bytes = host_range(address, size);
  return bytes == nullptr ? std::string_view() : std::string_view(bytes, size);
}

// The newer forms also pass the end of the destination, which tells them apart.
bool copy_buffer(const Arguments& word) {
  const u64 from = word[0];
  const u64 to = word[1];
  if (word[4] == to + word[2] - low(word[3])) return copy(to, from, word[2]);  // since 6.2
  if (word[6] == to + word[3] + word[4] - low(word[5])) return copy(to + word[3], from + word[2], word[4]);  // 6.1
  const u64 rest = low(word[5]);  // 8 for a copy of bytes; otherwise it counts words, and then that many bytes
  return rest <= 8 && copy(to + word[3], from + word[2], rest == 8 ? word[4] : (word[4] - 1) * 4 + rest);
}

bool copy_rectangle(const Arguments& word, u64 unit) {
  const u64* const from = &word[4];  // the pitch of a row, that of a slice, and the start
  const u64* const to = &word[8];
  for (u64 slice = 0; slice < word[14]; ++slice)
    for (u64 row = 0; row < word[13]; ++row)
      if (!copy(word[1] + (to[2] + row * to[0] + slice * to[1]) * unit,
                word[0] + (from[2] + row * from[0] + slice * from[1]) * unit, word[12] * unit))
        return false;
  return true;
}

bool copy_batch(u64 descriptors, u64 count) {
  const auto* word = reinterpret_cast<const u64*>(host_range(descriptors, count * 4 * sizeof(u64)));
  for (; word != nullptr && count > 0; word += 4, --count)
    if (!copy(word[1], word[0], word[2] * low(word[3]) + high(word[3]))) return false;
  return word != nullptr;
}

// The older forms have a pointer for each size of element, of which only one is set.
struct Elements {
  u64 address = 0;
  u64 size = 0;
};

Elements elements_among(std::span<const u64> pointers) {
  for (std::size_t index = 0; index < pointers.size(); ++index)
    if (pointers[index] != 0) return {pointers[index], u64{1} << index};
  return {};
}

bool fill_buffer(const Arguments& word) {
  if (word[0] != 0 && word[1] != 0)  // since 6.2
    return fill(word[0], word[3] - word[0], pattern_at(word[1], low(word[2]) * high(word[2])));
  const auto [address, unit] = elements_among({word.data(), 5});
  if (word[4] != 0 && address != word[4])  // up to 6.0
    return fill(address + word[6] * unit, word[7] * low(word[5]) * unit, pattern_at(word[4], low(word[5]) * unit));
  return fill(address + word[7] * unit, word[8] - address - word[7] * unit, pattern_at(word[5], low(word[6]) * unit));
}

bool fill_rows(const Arguments& word) {
  const auto [address, unit] = elements_among({word.data(), 4});
  for (u64 row = 0; row < word[8]; ++row)
    if (!fill(address + (word[6] + row * word[9]) * unit, word[7] * unit, pattern_at(word[4], low(word[5]) * unit)))
      return false;
  return true;
}

// It is told of bytes, words, tiles of 16 bytes, words again and bytes again, which follow each other.
bool fill_unaligned(const Arguments& word) {
  const auto count = [&](unsigned index) { return word[15] >> (16 * index) & UINT16_MAX; };
  return fill(word[0], count(0) + 8 * (count(1) + count(2)) + 16 * word[6] + count(3), pattern_at(word[1], word[9]));
}

bool write_value(const Arguments& word) {
  const std::string_view value(reinterpret_cast<const char*>(&word[2]), word[0] != 0 ? 4 : 8);
  return fill(word[0] != 0 ? word[0] : word[1], value.size(), value);
}

// Returns false for a copy or a fill that could not be understood. The others, which work on images or wait, are
// skipped.
bool carry_out_hips(std::string_view name, const Arguments& word, const Launch& launch) {
  if (name == "copyBuffer") return copy_buffer(word);
  if (name == "copyBufferAligned")
    return copy(word[1] + word[3] * low(word[5]), word[0] + word[2] * low(word[5]), word[4] * low(word[5]));
  if (name == "copyBufferRect") return copy_rectangle(word, 1);
  if (name == "copyBufferRectAligned") return copy_rectangle(word, word[15] == 16 ? 16 : 4);
  if (name == "copyBufferBatch") return copy_batch(word[0], launch.grid_y);
  if (name == "fillBufferAligned") return fill_buffer(word);
  if (name == "fillBufferAligned2D") return fill_rows(word);
  if (name == "fillBufferUnAligned") return fill_unaligned(word);
  if (name == "streamOpsWrite") return write_value(word);
  return !name.starts_with("copyBuffer") && !name.starts_with("fillBuffer");
}

// ROCr's three kernels have no names. Each is passed the size of its own grid, in a different place.
bool carry_out_rocrs(const Arguments& word, u64 grid) {
  if (high(word[3]) == grid) return fill(word[0], word[2] - word[0], {reinterpret_cast<const char*>(&word[3]), 4});
  const bool is_aligned = word[0] % 4 == word[1] % 4;
  if (low(word[is_aligned ? 10 : 6]) != grid) return false;
  return copy(word[1], word[0], word[is_aligned ? 8 : 4] - word[0]);
}

}  // namespace

bool carry_out_own_kernel(const Launch& launch) {
  if (!launch.name.empty() && !launch.name.starts_with(kHipsOwn)) return false;
  Arguments words{};
  const u64 size = std::min<u64>(sizeof words, rest_of_allocation(launch.arguments));
  if (size > 0) std::memcpy(words.data(), host_range(launch.arguments, size), size);
  if (launch.name.empty()) return carry_out_rocrs(words, launch.grid_x);
  if (!carry_out_hips(launch.name.substr(kHipsOwn.size()), words, launch))
    count_note(NoteKind::unsupported, {launch.name});
  return true;
}

}  // namespace gfxstack::stand_in
