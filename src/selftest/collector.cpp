#include "selftest/collector.hpp"

#include "util/cursor.hpp"
#include "util/text.hpp"

namespace gfxstack::selftest {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestLine = 16 * util::kMiB;
// Slurm cuts at 1024 bytes. What is much shorter and ends no line is the task's standard error.
constexpr std::size_t kShortestPiece = 512;

// " 12: ", or "P1 12: " in a heterogeneous job.
std::string_view label_of(std::string_view line) {
  const std::size_t end = line.find_first_not_of("P 0123456789");
  return end != 0 && end != kNowhere && line.substr(end).starts_with(": ") ? line.substr(0, end + 2) : "";
}

}  // namespace

void Collector::read(const util::File& file) {
  std::string buffer(256 * util::kKiB, '\0');
  std::string line;
  while (const std::size_t count = file.read(buffer)) {
    for (std::string_view rest(buffer.data(), count); !rest.empty();) {
      const std::size_t end = rest.find('\n');
      line += rest.substr(0, std::min(end, kLongestLine - line.size()));
      if (end == kNowhere) break;
      add_line(line);
      line.clear();
      rest.remove_prefix(end + 1);
    }
  }
  add_line(line);
  end_input();
}

void Collector::read(std::string_view output) {
  for (const std::string_view line : util::split(output, "\n")) add_line(line);
  end_input();
}

void Collector::add_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string label(label_of(line));
  std::size_t start = line.find(kLineStart);
  if (start == kNowhere) return add_piece(label, line.substr(label.size()));
  give_up_on(label);
  while (start != kNowhere) {
    const std::size_t next = line.find(kLineStart, start + 1);
    const std::string_view text = line.substr(start, next - start);
    start = next;
    if (accept(text)) continue;
    if (label.empty() || next != kNowhere) {
      damaged_.push_back(node_named_in(text));
    } else {
      unfinished_[label] = text;
    }
  }
}

void Collector::add_piece(const std::string& label, std::string_view piece) {
  const auto found = unfinished_.find(label);
  if (found == unfinished_.end()) return;
  std::string& text = found->second;
  if (piece.ends_with('}') && accept(text + std::string(piece))) {
    unfinished_.erase(found);
  } else if (text.size() > kLongestLine) {
    give_up_on(label);
  } else if (piece.size() >= kShortestPiece) {
    text += piece;
  }
}

bool Collector::accept(std::string_view text) {
  std::optional<Result> result = parse_result(text, names_);
  if (result) results_.push_back(std::move(*result));
  return result.has_value();
}

void Collector::give_up_on(const std::string& label) {
  if (const auto lost = unfinished_.extract(label)) damaged_.push_back(node_named_in(lost.mapped()));
}

void Collector::end_input() {
  for (const auto& [label, text] : unfinished_) damaged_.push_back(node_named_in(text));
  unfinished_.clear();
}

}  // namespace gfxstack::selftest
