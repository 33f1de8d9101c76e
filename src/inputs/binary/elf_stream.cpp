#include "inputs/binary/elf_stream.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "inputs/binary/bundle.hpp"
#include "inputs/binary/elf.hpp"
#include "inputs/binary/excerpt.hpp"

namespace gfxstack::binary {
namespace {

using util::Bytes;
using util::kKiB;
using util::kMiB;
using namespace std::string_view_literals;

constexpr std::uint64_t kSmallFile = 256 * kKiB;
constexpr std::uint64_t kHead = 64 * kKiB;
// The dynamic symbols open the first segment. Older linkers follow them with all code and constants.
constexpr std::uint64_t kMostOfFirstSegment = 96 * kMiB;
// GNU ld puts the section names just before the section table.
constexpr std::uint64_t kBeforeSectionTable = 256 * kKiB;
// lld puts them before the symbol names, which can be huge, so there they are found by a name that they always hold.
constexpr Bytes kAlwaysAmongNames = "\0.shstrtab\0"sv;
constexpr std::size_t kAroundNames = 16 * kKiB;
constexpr int kMostPlacesWithNames = 256;

struct Range {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

struct Plan {
  std::vector<Range> keep;       // the first is the first segment
  std::uint64_t loaded_end = 0;  // where the loaded part ends, and the search for names starts
};

Plan plan_for(Bytes head, std::uint64_t size) {
  const ElfHeader header = ElfHeader::parse(head);
  const bool has_segments = header.segment_count > 0 && header.type != ET_REL &&
                            util::fits(header.segments_offset, header.segments_size(), head.size());
  if (size <= kSmallFile || !has_segments) return {.keep = {{}, {0, size}}, .loaded_end = size};

  Plan plan{.keep = {{}, {0, kHead}}};
  bool first = true;
  bool from_data_on = false;  // tools that edit a library append segments after its data
  for (const Segment& segment : parse_segments(head.substr(header.segments_offset, header.segments_size()))) {
    const bool for_loader = segment.type == PT_DYNAMIC || segment.type == PT_INTERP;
    if (!(segment.type == PT_LOAD || for_loader) || !util::fits(segment.offset, segment.size, size)) continue;
    const Range range{segment.offset, segment.offset + segment.size};
    if (segment.type == PT_LOAD) {
      from_data_on = from_data_on || (segment.flags & PF_W) != 0;
      if (std::exchange(first, false)) plan.keep[0] = {range.start, std::min(range.end, kMostOfFirstSegment)};
      if (range.start < header.sections_offset) plan.loaded_end = std::max(plan.loaded_end, range.end);
    }
    if (for_loader || (from_data_on && (segment.flags & PF_X) == 0)) plan.keep.push_back(range);
  }
  if (header.sections_offset != 0 && header.sections_offset < size) {
    const std::uint64_t table_end = header.section_count == 0 ? size : header.sections_offset + header.sections_size();
    plan.keep.push_back(
        {header.sections_offset - std::min(header.sections_offset, kBeforeSectionTable), table_end + kAroundNames});
  }
  return plan;
}

class Excerpter {
 public:
  Excerpter(util::Input& input, std::uint64_t size, const Observer& observe)
      : input_(input), size_(size), observe_(observe), plan_(plan_for(input.peek(std::min(size, kHead)), size)) {}

  util::SourcePtr run(const Recogniser& recognise) {
    for (Bytes chunk; !(chunk = input_.available().substr(0, size_ - input_.position())).empty();) {
      const std::size_t plain = recognise ? find_container(chunk, input_.position()) : chunk.size();
      if (plain > 0) {
        pass(chunk.substr(0, plain));
        continue;
      }
      const std::uint64_t start = input_.position();
      recognise(input_);
      if (input_.position() == start) {
        pass(input_.peek(1));
        continue;
      }
      plan_.keep[0].end = std::min(plan_.keep[0].end, start);
      recent_.clear();
      // Enough to say what follows a bundle, should that be damage.
      keep_until_ = input_.position() + 4 * kKiB;
    }
    return excerpt_;
  }

 private:
  void pass(Bytes chunk) {
    const std::uint64_t start = input_.position();
    const std::uint64_t end = start + chunk.size();
    if (observe_) observe_(chunk, start);
    if (end > plan_.loaded_end) look_for_names(chunk, start);
    // One piece from the first wanted byte to the last: a little more than needed, but in order.
    Range wanted = keep_until_ > start ? Range{start, std::min(keep_until_, end)} : Range{end, start};
    for (const Range& range : plan_.keep)
      if (range.start < end && range.end > start)
        wanted = {std::min(wanted.start, std::max(range.start, start)), std::max(wanted.end, std::min(range.end, end))};
    if (wanted.start < wanted.end)
      excerpt_->keep(wanted.start, chunk.substr(wanted.start - start, wanted.end - wanted.start));
    input_.consume(chunk.size());
  }

  void look_for_names(Bytes chunk, std::uint64_t start) {
    const auto holds_name = [](Bytes bytes) {
      return memmem(bytes.data(), bytes.size(), kAlwaysAmongNames.data(), kAlwaysAmongNames.size()) != nullptr;
    };
    const std::size_t overlap = std::min(recent_.size(), kAlwaysAmongNames.size());
    const std::string seam = recent_.substr(recent_.size() - overlap).append(chunk.substr(0, kAlwaysAmongNames.size()));
    if (places_with_names_ < kMostPlacesWithNames && (holds_name(seam) || holds_name(chunk))) {
      ++places_with_names_;
      excerpt_->keep(start - recent_.size(), recent_);
      keep_until_ = start + chunk.size() + kAroundNames;
    }
    recent_ += chunk.substr(chunk.size() - std::min(chunk.size(), kAroundNames));
    if (recent_.size() > 2 * kAroundNames) recent_.erase(0, recent_.size() - kAroundNames);
  }

  util::Input& input_;
  std::uint64_t size_;
  const Observer& observe_;
  Plan plan_;
  std::shared_ptr<Excerpt> excerpt_ = std::make_shared<Excerpt>(size_);
  std::uint64_t keep_until_ = 0;
  std::string recent_;  // the bytes just before the input's position
  int places_with_names_ = 0;
};

}  // namespace

util::SourcePtr excerpt_of_elf(util::Input& input, std::uint64_t size, const Recogniser& recognise,
                               const Observer& observe) {
  return Excerpter(input, size, observe).run(recognise);
}

}  // namespace gfxstack::binary
