// passwd: from each user's name, and from their number, to "uid:gid:home".

#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {
namespace {

void extract_password_file(std::string_view /*name*/, const util::Content& content, Facts& facts) {
  const std::string text = read_text(content);
  for (const std::string_view line : util::split(text, "\n")) {
    // Empty fields must keep their places.
    const std::string padded = util::replace_all(line, ":", " :");
    std::vector<std::string> fields;
    for (const std::string_view field : util::split(padded, ":")) fields.emplace_back(util::trim(field));
    if (fields.size() < 6) continue;
    for (const std::string& key : {fields[0], fields[2]})
      facts.settings.push_back({key, fields[2] + ":" + fields[3] + ":" + fields[5]});
  }
}

}  // namespace

extern const Extractor password_file{
    .wants = [](std::string_view name, util::Bytes /*head*/) { return name == "passwd"; },
    .extract = extract_password_file,
};

}  // namespace gfxstack::inventory
