#include "inputs/host/masks.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/host/kernel_text.hpp"

namespace gfxstack::host {
namespace {

struct Choice {
  std::size_t position = 0;
  MaskStop stop = MaskStop::none;
};

// As std::getline splits: empty tokens count, but not one after the last comma.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(','), text.size());
    tokens.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return tokens;
}

Choice by_number(std::int64_t number, std::size_t offered) {
  if (number < 0 || static_cast<std::size_t>(number) >= offered) return {.stop = MaskStop::out_of_range};
  return {.position = static_cast<std::size_t>(number)};
}

Choice rocr_uuid(const std::string& token, const std::vector<std::string>& uuids) {
  if (token.size() < 5 || token.size() > 20) return {.stop = MaskStop::malformed};
  const auto matches = [&](const std::string& uuid) {
    return uuid != "GPU-XX" && util::lower(uuid).starts_with(token);
  };
  const auto count = std::ranges::count_if(uuids, matches);
  if (count != 1) return {.stop = count == 0 ? MaskStop::unknown_uuid : MaskStop::ambiguous_uuid};
  return {.position = static_cast<std::size_t>(std::ranges::find_if(uuids, matches) - uuids.begin())};
}

Choice rocr_choice(std::string_view raw_token, const std::vector<std::string>& uuids) {
  const std::string token = util::lower(util::trim(raw_token));
  if (token.empty()) return {.stop = MaskStop::empty_token};
  if (token[0] == 'g') return rocr_uuid(token, uuids);
  char* end = nullptr;
  const auto number = static_cast<std::int32_t>(std::strtol(token.c_str(), &end, 0));
  if (end != token.c_str() + token.size()) return {.stop = MaskStop::malformed};
  return by_number(number, uuids.size());
}

Choice hip_choice(std::string_view token, const std::vector<std::string>& uuids) {
  if (util::contains(token, "GPU-")) {
    const auto found = std::ranges::find_if(uuids, [&](const std::string& uuid) { return uuid.starts_with(token); });
    if (found == uuids.end()) return {.stop = MaskStop::unknown_uuid};
    return {.position = static_cast<std::size_t>(found - uuids.begin())};
  }
  if (const auto number = parse_index(token)) return by_number(*number, uuids.size());
  if (token.starts_with('-') && parse_index(token.substr(1))) return {.stop = MaskStop::out_of_range};
  return {.stop = token.empty() ? MaskStop::empty_token : MaskStop::malformed};
}

Mask stopped(Mask mask, MaskStop stop, std::string_view token) {
  mask.stop = stop;
  mask.stop_token = token;
  return mask;
}

std::string cause_of_stop(const Mask& mask) {
  switch (mask.stop) {
    case MaskStop::none:
      return "";
    case MaskStop::malformed:
      return "it is neither a plain number nor a UUID";
    case MaskStop::out_of_range:
    case MaskStop::surplus:
      return "it has " + util::count_of(mask.offered, "GPU") + " to choose from, counted from 0";
    case MaskStop::unknown_uuid:
      return "no GPU that it can choose has this UUID";
    case MaskStop::ambiguous_uuid:
      return "several GPUs have this UUID";
    case MaskStop::repeated:
      return "it names that GPU twice";
    case MaskStop::empty_token:
      return "an entry is empty";
  }
  return {};
}

}  // namespace

Mask apply_rocr_mask(const std::string& value, const std::vector<std::string>& uuids) {
  Mask mask{.variable = kRocrMask, .value = value, .offered = uuids.size()};
  const std::vector<std::string_view> tokens = tokens_of(value);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Choice choice = i < uuids.size() ? rocr_choice(tokens[i], uuids) : Choice{.stop = MaskStop::surplus};
    if (choice.stop == MaskStop::none && util::has(mask.selected, choice.position)) choice.stop = MaskStop::repeated;
    if (choice.stop != MaskStop::none) return stopped(std::move(mask), choice.stop, tokens[i]);
    mask.selected.push_back(choice.position);
  }
  return mask;
}

Mask apply_hip_mask(const std::string& variable, const std::string& value, const std::vector<std::string>& uuids) {
  if (value == "\"\"") return {.variable = variable, .value = value, .applied = false};
  Mask mask{.variable = variable, .value = value, .offered = uuids.size()};
  std::string_view list = value;
  if (list.size() > 2 && list.starts_with('"') && list.ends_with('"')) list = list.substr(1, list.size() - 2);
  for (const std::string_view token : tokens_of(list)) {
    const Choice choice = hip_choice(token, uuids);
    if (choice.stop != MaskStop::none) return stopped(std::move(mask), choice.stop, token);
    util::add_once(mask.selected, choice.position);
  }
  return mask;
}

std::string_view name_of(MaskStop stop) {
  switch (stop) {
    case MaskStop::none:
      return "";
    case MaskStop::malformed:
      return "malformed";
    case MaskStop::out_of_range:
      return "out-of-range";
    case MaskStop::unknown_uuid:
      return "unknown-uuid";
    case MaskStop::ambiguous_uuid:
      return "ambiguous-uuid";
    case MaskStop::repeated:
      return "repeated";
    case MaskStop::surplus:
      return "surplus";
    case MaskStop::empty_token:
      return "empty-token";
  }
  return {};
}

std::string describe_stop(const Mask& mask) {
  if (mask.stop == MaskStop::none) return "";
  return mask.variable + "=" + util::shell_quote(mask.value) + " ends at '" + mask.stop_token +
         "': " + cause_of_stop(mask);
}

bool is_mask(std::string_view variable) { return std::ranges::find(kMasks, variable) != kMasks.end(); }

bool hides_every_gpu(const std::string& variable, const std::string& value) {
  constexpr std::size_t kMoreThanAnyHost = 1024;
  if (variable == kOpenClMask) return false;
  const std::vector<std::string> gpus(kMoreThanAnyHost);
  const Mask mask = variable == kRocrMask ? apply_rocr_mask(value, gpus) : apply_hip_mask(variable, value, gpus);
  return mask.applied && mask.selected.empty() && mask.stop != MaskStop::unknown_uuid;
}

}  // namespace gfxstack::host
