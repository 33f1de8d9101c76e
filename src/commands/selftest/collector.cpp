#include "commands/selftest/collector.hpp"

#include <utility>

#include "base/codec/decompress.hpp"
#include "base/util/cursor.hpp"
#include "base/util/text.hpp"

namespace gfxstack::selftest {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestLine = 16 * util::kMiB;
// Slurm cuts at 1024 bytes. What is much shorter and ends no line is the task's standard error.
constexpr std::size_t kShortestPiece = 512;

constexpr std::string_view kKindKey = R"("kind")";

bool marks_result(std::string_view text) { return string_member_at(text, "kind") == "selftest"; }

std::size_t end_of_json_string(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
  return at;
}

std::string why_unreadable(std::string_view head) {
  if (head.empty()) return " (it is empty)";
  if (codec::sniff_compression(head) != codec::Compression::none) return " (it is compressed)";
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ? " (it is in UTF-16)" : "";
}

// " 12: ", or "P1 12: " in a heterogeneous job.
std::string_view label_of(std::string_view line) {
  const std::size_t end = line.find_first_not_of("P 0123456789");
  return end != 0 && end != kNowhere && line.substr(end).starts_with(": ") ? line.substr(0, end + 2) : "";
}

}  // namespace

void Collector::read(const util::File& file) {
  const std::size_t lines_before = results_.size() + damaged_.size();
  std::string buffer(256 * util::kKiB, '\0');
  std::string head;
  std::string line;
  while (const std::size_t count = file.read(buffer)) {
    if (head.empty()) head = buffer.substr(0, std::min<std::size_t>(count, 16));
    for (std::string_view rest(buffer.data(), count); !rest.empty();) {
      const std::size_t end = rest.find('\n');
      line += rest.substr(0, end);
      if (end != kNowhere || line.size() > kLongestLine) add_line(std::exchange(line, {}));
      if (end == kNowhere) break;
      rest.remove_prefix(end + 1);
    }
  }
  add_line(line);
  end_input();
  if (results_.size() + damaged_.size() == lines_before) empty_files_.push_back(file.name() + why_unreadable(head));
}

void Collector::read(std::string_view output) {
  for (const std::string_view line : util::split(output, "\n")) add_line(line);
  end_input();
}

void Collector::add_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string label(label_of(line));
  std::size_t start = line.find(kLineStart);
  if (start == kNowhere) {
    add_rewritten_line(label, line.substr(label.size()));
    return add_piece(label, line.substr(label.size()));
  }
  add_objects(line.substr(0, start));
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

void Collector::add_rewritten_line(const std::string& label, std::string_view line) {
  const auto open = indented_.find(label);
  // With an indentation of zero, an element of a list also starts in the first column.
  const bool continues_list = open != indented_.end() && (open->second.ends_with('[') || open->second.ends_with("},"));
  const bool starts_object = line.ends_with('{') && line.find_first_of(" \t\"") != 0 && !continues_list;
  if (open == indented_.end() && util::trim(line) != "{" && !starts_object) return add_objects(line);
  std::string& text = indented_[label];
  if (starts_object || text.size() > kLongestLine) add_objects(std::exchange(text, {}));
  text += line;
}

// Every mark of a result ends as a result or as a damaged line.
void Collector::add_objects(std::string_view text) {
  std::size_t marks = 0;
  for (std::size_t at = text.find(kKindKey); at != kNowhere; at = text.find(kKindKey, at + 1))
    if (marks_result(text.substr(at))) ++marks;
  std::vector<std::size_t> starts;  // of the objects that are open
  std::size_t result_depth = 0;     // how many were open at the last mark, until that object ends
  for (std::size_t at = 0; marks > 0 && at < text.size(); ++at) {
    if (text[at] == '{') {
      starts.push_back(at);
    } else if (text[at] == '"' && !starts.empty()) {
      if (marks_result(text.substr(at))) result_depth = starts.size();
      at = end_of_json_string(text, at);
    } else if (text[at] == '}' && !starts.empty()) {
      if (starts.size() == result_depth) {
        const std::string_view object = text.substr(starts.back(), at + 1 - starts.back());
        if (!accept(object)) damaged_.push_back(node_named_in(object));
        result_depth = 0;
        --marks;
      }
      starts.pop_back();
    }
  }
  if (marks > 0) damaged_.push_back(result_depth > 0 ? node_named_in(text.substr(starts[result_depth - 1])) : "");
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
  for (const auto& [label, text] : std::exchange(indented_, {})) add_objects(text);
}

}  // namespace gfxstack::selftest
