#include "inputs/host/smi.hpp"

#include <algorithm>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"

namespace gfxstack::host {
namespace {

// These tools hang when a GPU does.
std::string output_of(std::vector<std::string> argv) {
  constexpr int kTimedOut = 124;
  if (util::find_program("timeout")) argv.insert(argv.begin(), {"timeout", "-k", "2", "20"});
  const util::Completed result = util::run({.argv = std::move(argv)});
  if (result.status == 0) return result.output;
  if (result.status == kTimedOut) throw util::Error("it did not answer in 20 seconds");
  const std::string said = result.output + result.errors;
  const std::vector<std::string_view> lines = util::split(said, "\n");
  throw util::Error("it ended with status " + std::to_string(result.status) +
                    (lines.empty() ? "" : ": " + util::one_line(lines.back(), 200)));
}

template <class Ask>
std::optional<SmiAnswer> answer_of(const std::string& tool, Ask ask) {
  if (!util::find_program(tool)) return std::nullopt;
  SmiAnswer answer{.tool = tool};
  ask(answer);
  if (!answer.gpus.empty()) answer.error.clear();
  return answer;
}

template <class Step>
void attempt(SmiAnswer& answer, Step step) {
  try {
    step();
  } catch (const util::Error& error) {
    if (answer.error.empty()) answer.error = error.what();
  }
}

// Versions differ in whether a partition's address has its number.
bool is_same_card(const Gpu& gpu, const SmiGpu& listed) {
  if (listed.node) return *listed.node == gpu.node;
  const std::size_t length = gpu.pci_address.size() - (gpu.partition ? 1 : 0);
  return !gpu.pci_address.empty() && listed.pci_address.starts_with(gpu.pci_address.substr(0, length));
}

void compare(const Gpu& gpu, const SmiGpu& listed, const std::string& tool, std::vector<std::string>& found) {
  const auto differ = [&](const std::string& ours, const std::string& theirs) {
    util::add_once(found, "for " + gpu.pci_address + " the kernel says " + ours + " and " + tool + " " + theirs);
  };
  if (!gpu.target.processor.empty() && !listed.processor.empty() && listed.processor != gpu.target.processor)
    differ(gpu.target.processor, listed.processor);
  if (gpu.partition) return;
  if (gpu.compute_units && listed.compute_units && *gpu.compute_units != *listed.compute_units)
    differ(util::count_of(*gpu.compute_units, "compute unit"), std::to_string(*listed.compute_units));
  const auto vram = gpu.unified_memory ? gpu.carve_out_bytes : gpu.total_bytes;
  if (vram && listed.vram_bytes && *vram != 0 &&
      std::max(*vram, *listed.vram_bytes) - std::min(*vram, *listed.vram_bytes) > *vram / 16)
    differ(util::human_bytes(*vram), util::human_bytes(*listed.vram_bytes));
}

}  // namespace

std::optional<SmiAnswer> ask_amd_smi() {
  const auto from_amd_smi = [](SmiAnswer& answer) {
    for (const char* command : {"list", "static", "metric"}) {
      attempt(answer, [&] { merge_amd_smi(output_of({"amd-smi", command, "--json"}), answer.gpus); });
      if (util::contains(answer.error, "did not answer")) break;
    }
  };
  const auto from_rocm_smi = [](SmiAnswer& answer) {
    attempt(answer, [&] {
      answer.gpus = parse_rocm_smi(output_of({"rocm-smi", "--showid", "--showbus", "--showuniqueid",
                                              "--showproductname", "--showmeminfo", "vram", "--json"}));
    });
  };
  std::optional<SmiAnswer> answer = answer_of("amd-smi", from_amd_smi);
  return answer ? answer : answer_of("rocm-smi", from_rocm_smi);
}

std::optional<SmiAnswer> ask_nvidia_smi() {
  return answer_of("nvidia-smi", [](SmiAnswer& answer) {
    attempt(answer, [&] {
      answer.gpus = parse_nvidia_smi(output_of({"nvidia-smi", kNvidiaQuery, "--format=csv,noheader,nounits"}));
    });
  });
}

std::vector<std::string> disagreements(const Host& host, const SmiAnswer& answer) {
  std::vector<std::string> found;
  for (const Gpu& gpu : host.gpus) {
    const auto listed = std::ranges::find_if(answer.gpus, [&](const SmiGpu& row) { return is_same_card(gpu, row); });
    if (listed != answer.gpus.end())
      compare(gpu, *listed, answer.tool, found);
    else if (gpu.rocr_index)
      util::add_once(found, answer.tool + " does not list " + gpu.pci_address);
  }
  // A node that cannot be read has no address, and could be any of the tool's.
  if (std::ranges::any_of(host.gpus, [](const Gpu& gpu) { return gpu.pci_address.empty(); })) return found;
  for (const SmiGpu& listed : answer.gpus)
    if (std::ranges::none_of(host.gpus, [&](const Gpu& gpu) { return is_same_card(gpu, listed); }))
      found.push_back("KFD does not list " + answer.tool + "'s GPU " + std::to_string(listed.index) +
                      (listed.pci_address.empty() ? "" : " at " + listed.pci_address));
  return found;
}

}  // namespace gfxstack::host
