#include "domain/catalogue/symptoms.hpp"

#include <algorithm>
#include <optional>

#include "base/util/text.hpp"

namespace gfxstack::catalogue {
namespace {

using Pieces = std::vector<std::string>;  // of one text, between its stars

Cause read_cause(const std::string& id, const util::Value& table) {
  if (table.is_null()) throw util::Error("a symptom names the cause '" + id + "', which is not there");
  return {.id = id,
          .summary = table["summary"].string(),
          .command = table["command"].string(),
          .sign = table["sign"].string(),
          .remedy = table["remedy"].string(),
          .rules = table["rules"].strings(),
          .shown_by = table["shown_by"].string(),
          .exact_summary = table["exact"]["summary"].string(),
          .exact_command = table["exact"]["command"].string(),
          .exact_remedy = table["exact"]["remedy"].string()};
}

std::vector<Pieces> patterns_of(const Symptom& symptom) {
  std::vector<Pieces> patterns;
  for (const std::string& text : symptom.texts) {
    Pieces pieces;
    for (const std::string_view piece : util::split(text, "*")) pieces.push_back(util::lower(piece));
    if (!pieces.empty()) patterns.push_back(std::move(pieces));
  }
  return patterns;
}

// Where the first of the patterns that the line holds starts.
std::optional<std::size_t> position_in(std::string_view line, const std::vector<Pieces>& patterns) {
  for (const Pieces& pieces : patterns) {
    std::size_t from = 0;
    const bool found = std::ranges::all_of(pieces, [&](const std::string& piece) {
      const std::size_t at = line.find(piece, from);
      from = at + piece.size();
      return at != std::string_view::npos;
    });
    if (found) return line.find(pieces[0]);
  }
  return std::nullopt;
}

std::string excerpt_of(const std::string& line, std::size_t position) {
  constexpr std::size_t kLongest = 160;
  constexpr std::size_t kLead = 60;
  if (line.size() <= kLongest || position <= kLead) return util::one_line(line, kLongest);
  return "..." + util::one_line(line.substr(std::min(line.find(' ', position - kLead), position)), kLongest);
}

}  // namespace

Symptoms::Symptoms(const data::DataFiles& data) {
  data.load("symptoms.toml", [&](const util::Value& document) {
    for (const util::Value& row : document["symptom"].array()) {
      Symptom& symptom =
          symptoms_.emplace_back(Symptom{.texts = row["texts"].strings(), .is_general = row["general"].flag()});
      for (const std::string& id : row["causes"].strings())
        symptom.causes.push_back(read_cause(id, document["cause"][id]));
    }
  });
}

std::vector<Sighting> Symptoms::find_in(std::string_view log) const {
  std::vector<std::vector<Pieces>> patterns(symptoms_.size());
  std::ranges::transform(symptoms_, patterns.begin(), patterns_of);
  std::vector<bool> is_seen(symptoms_.size());
  std::vector<Sighting> sightings;
  for (std::size_t number = 1; !log.empty(); ++number) {
    const std::string_view raw = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(raw.size() + 1, log.size()));
    const std::string line = util::one_line(raw);
    const std::string lowered = util::lower(line);
    bool is_explained = false;
    for (std::size_t i = 0; i < symptoms_.size(); ++i) {
      const auto position = is_explained && symptoms_[i].is_general ? std::nullopt : position_in(lowered, patterns[i]);
      if (!position) continue;
      if (!is_seen[i]) sightings.push_back({&symptoms_[i], number, excerpt_of(line, *position), line});
      is_seen[i] = is_explained = true;
    }
  }
  return sightings;
}

}  // namespace gfxstack::catalogue
