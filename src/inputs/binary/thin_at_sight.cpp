#include "inputs/binary/thin_at_sight.hpp"

#include <elf.h>

#include <algorithm>

#include "inputs/binary/bundle.hpp"
#include "inputs/binary/elf.hpp"
#include "inputs/binary/excerpt.hpp"
#include "inputs/binary/thin_file.hpp"

namespace gfxstack::binary {
namespace {

using util::Bytes;
using util::FormatError;
using util::Input;

// All that comes before the bundles has to be held.
constexpr std::uint64_t kLongestSearch = 256 * util::kMiB;
constexpr int kMostFalseMagics = 64;

bool is_host_binary(Bytes head) {
  return head.size() == kElfHeaderSize && ElfHeader::is_supported(head) && ElfHeader::parse(head).machine == EM_X86_64;
}

// Nothing if no sound bundle starts here.
std::optional<bool> is_worth_thinning(Input& input, std::uint64_t size, const EntryChoice& choose) try {
  return is_mixed_bundle(input, size, choose);
} catch (const FormatError&) {
  return std::nullopt;
}

// Keeps what comes before the first bundle, and says whether there is one that is worth it.
bool reach_bundles(Input& input, std::uint64_t size, const EntryChoice& choose, Excerpt& kept) {
  int false_magics = 0;
  for (Bytes chunk; input.position() < kLongestSearch && !(chunk = input.available()).empty();) {
    const std::size_t plain = find_container(chunk, input.position());
    if (plain == 0 && starts_container(input.peek(32))) {
      if (const std::optional<bool> is_worth = is_worth_thinning(input, size, choose)) return *is_worth;
      if (++false_magics == kMostFalseMagics) return false;
    }
    kept.keep_until(input.position() + std::max<std::size_t>(plain, 1), input);
  }
  return false;
}

ThinnedStream thin_linked_at_sight(Input& input, std::uint64_t size, const EntryChoice& choose,
                                   const std::shared_ptr<Excerpt>& rest) {
  static const std::string kZeros(64 * util::kKiB, '\0');
  const std::uint64_t start = input.position();
  std::vector<ThinBundle> thin = thin_leading_bundles(input, size, choose);
  if (std::ranges::none_of(thin, &ThinBundle::has_changed)) throw FormatError("its bundles would be no smaller");
  // The section ends somewhere in the zeros that have been passed over.
  const std::uint64_t zeros_start = thin.back().old_offset + thin.back().old_size;
  const std::uint64_t zeros_end = input.position();
  for (std::uint64_t at = zeros_start; at < zeros_end; at += kZeros.size())
    rest->keep(at, Bytes(kZeros).substr(0, zeros_end - at));
  rest->keep_until(size, input);

  Elf elf(rest);
  const auto section =
      std::ranges::find(elf.sections(), ".hip_fatbin", [&](const Section& each) { return elf.name_of(each); });
  if (section == elf.sections().end() || section->offset != start || section->size < zeros_start - start ||
      section->size > zeros_end - start)
    throw FormatError("its bundles are not those of .hip_fatbin");
  for (ThinBundle& bundle : thin) bundle.old_offset -= start;
  const Extent fatbin{start, section->size};
  return {.thin = with_bundles(rest, fatbin, thin), .fatbin = fatbin};
}

}  // namespace

ThinnedStream thin_at_sight(Input& input, std::uint64_t size, const EntryChoice& choose) {
  const auto rest = std::make_shared<Excerpt>(size);
  if (starts_container(input.peek(kElfHeaderSize)) && is_worth_thinning(input, size, choose).value_or(false)) {
    const util::SourcePtr thin = thin_file(input, size, {.kind = FileKind::loose}, choose);
    if (!thin) throw FormatError("its bundle would be no smaller");
    return {.thin = thin};
  }
  if (is_host_binary(input.peek(kElfHeaderSize)) && reach_bundles(input, size, choose, *rest))
    return thin_linked_at_sight(input, size, choose, rest);
  return {.passed = util::slice(rest, 0, input.position(), "the file")};
}

}  // namespace gfxstack::binary
