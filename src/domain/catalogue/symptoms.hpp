#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// The tables of data/symptoms.toml, which explains the fields.
struct Cause {
  std::string id;
  std::string summary;
  std::string command;
  std::string sign;
  std::string remedy;
  std::vector<std::string> rules;
  std::string shown_by;
  std::string exact_summary;
  std::string exact_command;
  std::string exact_remedy;
};

struct Symptom {
  std::vector<std::string> texts;
  std::vector<Cause> causes;
  bool is_general = false;
};

struct Sighting {
  const Symptom* symptom = nullptr;
  std::size_t line = 0;  // the first that shows it, from 1
  std::string excerpt;
  std::string whole_line;
};

class Symptoms {
 public:
  explicit Symptoms(const data::DataFiles& data);

  const std::vector<Symptom>& all() const { return symptoms_; }
  // Each symptom that the log shows, once, in the order of the lines.
  std::vector<Sighting> find_in(std::string_view log) const;

 private:
  std::vector<Symptom> symptoms_;
};

}  // namespace gfxstack::catalogue
