#include "commands/explain/log_facts.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/host/known.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::explain {
namespace {

using Processors = std::vector<const gpu::Processor*>;

// What Ollama, rocBLAS, HIP and rocminfo print right before the target of the GPU at hand.
constexpr std::array<std::string_view, 8> kIntroductions{
    "gpu_type=", "compute=", "arch : ", "arch: ", "gcnarchname='", "gcnarchname: ", "name: ", "for device "};
// Lines are cut here, and only so many are searched for a product's name, since each try reads the table of GPUs.
constexpr std::size_t kLongestLine = 4096;
constexpr std::size_t kMostNamesTried = 200;

bool is_integrated(const gpu::Processor* processor) {
  const host::KnownProcessor* known = host::known_processor(processor->name);
  return known != nullptr && known->integrated;
}

class LogReader {
 public:
  explicit LogReader(const gpu::Table& table) : table_(table) {}

  void read(const std::string& line) {
    read_targets(line);
    read_product(line);
    if (const std::size_t at = line.find(util::lower(host::kOverride)); at != std::string::npos) {
      const std::size_t value = line.find_first_not_of("=:\"' ", at + std::string_view(host::kOverride).size());
      facts_.has_override = facts_.has_override || (value < line.size() && line[value] >= '0' && line[value] <= '9');
    }
  }

  LogFacts finish() {
    const Processors& devices = !devices_.empty() ? devices_ : !products_.empty() ? products_ : lone_;
    Processors discrete = devices;
    std::erase_if(discrete, is_integrated);
    facts_.has_two_kinds = !discrete.empty() && discrete.size() < devices.size();
    if (const Processors& likely = discrete.empty() ? devices : discrete; likely.size() == 1) facts_.gpu = likely[0];
    return facts_;
  }

 private:
  void read_targets(std::string_view line) {
    Processors others;
    for (std::size_t at = line.find("gfx"); at != std::string_view::npos; at = line.find("gfx", at + 1)) {
      const std::size_t end = std::min(line.find_first_not_of("0123456789abcdef", at + 3), line.size());
      const gpu::Processor* processor = table_.find(line.substr(at, end - at));
      if (processor == nullptr) continue;
      const std::string_view before = line.substr(0, at);
      // llama.cpp prints "Device 0: AMD Radeon Graphics, gfx1036 (0x1036)".
      const bool is_device =
          util::contains(line.substr(end, 32), " (0x") ||
          std::ranges::any_of(kIntroductions, [&](std::string_view words) { return before.ends_with(words); });
      util::add_once(is_device ? devices_ : others, processor);
    }
    // rocBLAS lists the files that it does have, one to a line and in quotes.
    const bool is_listed = others.size() > 1 || (util::contains(line, "tensilelibrary") && line.ends_with('"') &&
                                                 !util::contains(line, "error"));
    for (const gpu::Processor* processor : others) {
      if (is_listed) facts_.offered.insert(processor->name);
      if (!is_listed) util::add_once(lone_, processor);
    }
  }

  // The name is followed by anything, so the longest run of words that names a product is taken.
  void read_product(std::string_view line) {
    constexpr std::size_t kMostWords = 5;
    const std::size_t at = std::min(line.find("radeon "), line.find("instinct "));
    if (at == std::string_view::npos || ++names_tried_ > kMostNamesTried) return;
    std::vector<std::string_view> words = util::split(line.substr(at), " ,;:'\"()[]");
    for (words.resize(std::min(words.size(), kMostWords)); words.size() > 1; words.pop_back()) {
      try {
        const std::vector<gpu::Gpu> gpus = table_.resolve({util::join(words, " ")});
        if (gpus.size() == 1) return util::add_once(products_, table_.find(gpus[0].target.processor));
      } catch (const util::Error&) {
        continue;
      }
    }
  }

  const gpu::Table& table_;
  LogFacts facts_;
  Processors devices_;  // these three are in the order of how sure they are
  Processors products_;
  Processors lone_;
  std::size_t names_tried_ = 0;
};

}  // namespace

LogFacts read_log_facts(std::string_view log, const gpu::Table& table) {
  LogReader reader(table);
  for (const std::string_view line : util::split(log, "\r\n"))
    reader.read(util::lower(util::one_line(line.substr(0, kLongestLine))));
  return reader.finish();
}

}  // namespace gfxstack::explain
