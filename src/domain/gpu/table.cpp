#include "domain/gpu/table.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::gpu {
namespace {

constexpr std::string_view kFileName = "gpus.toml";

Processor processor_from(const std::string& name, const util::Value& row) {
  const std::vector<std::string> features = row["features"].strings();
  std::map<std::string, std::string> cpus;
  for (const auto& [cpu, product] : row["cpus"].object()) cpus[cpu] = product.string();
  return {.name = name,
          .machine = static_cast<unsigned>(row["machine"].integer()),
          .families = row["families"].strings(),
          .products = row["products"].strings(),
          .cpus = std::move(cpus),
          .generic = row["generic"].string(),
          .generic_since = util::Version(row["generic_since"].string()),
          .known_since = util::Version(row["known_since"].string()),
          .unknown_to = util::Version(row["unknown_to"].string()),
          .has_xnack = util::has(features, "xnack"),
          .has_sramecc = util::has(features, "sramecc"),
          .sramecc_varies = row["sramecc_varies"].flag(),
          .runs_code_for = row["runs_code_for"].strings()};
}

// "AMD Radeon RX 7900 XTX", "rx-7900-xtx" and "7900XTX" are all "7900xtx".
std::string comparable(std::string_view name) {
  std::string key = util::lower(name);
  for (const std::string_view mark : {"(tm)", "(r)"}) key = util::replace_all(key, mark, "");
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  for (const std::string_view brand : {"amd", "radeon", "instinct", "ai", "pro", "rx"})
    if (key.starts_with(brand)) key.erase(0, brand.size());
  if (key.ends_with("graphics")) key.resize(key.size() - std::string_view("graphics").size());
  return key;
}

constexpr std::size_t kMostSuggested = 3;

// A shop's longer name holds the product's, and a shortened one is part of several. Both say more than a near spelling.
std::vector<std::string> holding_or_held(const std::string& wanted, const std::vector<std::string>& keys) {
  constexpr std::size_t kShortest = 4;
  std::string held;
  std::vector<std::string> holding;
  for (const std::string& key : keys) {
    if (key.size() >= std::max(kShortest, held.size() + 1) && wanted.size() >= key.size() + kShortest &&
        util::contains(wanted, key))
      held = key;
    if (wanted.size() >= kShortest && (key.starts_with(wanted) || key == "gfx" + wanted) &&
        holding.size() < kMostSuggested)
      holding.push_back(key);
  }
  return holding.empty() && !held.empty() ? std::vector{held} : holding;
}

// Tools add the form factor, the kind of function or the chip to a product's name, and name an APU after its CPU:
// "AMD Instinct MI300X OAM", "AMD Radeon RX 7900 XTX (RADV NAVI31)", "AMD RYZEN AI MAX+ 395 w/ Radeon 8060S".
std::string product_in(std::string_view printed) {
  std::string name = util::lower(printed);
  for (const std::string_view mark : {"(tm)", "(r)"}) name = util::replace_all(name, mark, " ");
  for (const std::string_view mark : {" w/ ", " with "})
    if (const std::size_t at = name.find(mark); at != std::string::npos) name.erase(0, at + mark.size());
  if (const std::size_t at = name.rfind('['); at != std::string::npos) name.erase(0, at + 1);
  name.resize(std::min(name.find_first_of("(/]"), name.size()));
  std::vector<std::string_view> words = util::split(name, " ");
  const std::vector<std::string> additions{"oam",  "vf",   "hf",          "pcie",     "series",
                                           "dual", "slot", "accelerator", "[0-9]*gb", "pro"};
  std::erase_if(words, [&](std::string_view word) { return util::matches_any(additions, word); });
  return util::join(words, " ");
}

void require_features(const Target& target, const Processor& processor) {
  if (target.xnack != Setting::any && !processor.has_xnack)
    throw util::Error(processor.name + " has no xnack feature", "write " + processor.name + " alone");
  if (target.sramecc != Setting::any && !processor.has_sramecc)
    throw util::Error(processor.name + " has no sramecc feature", "write " + processor.name + " alone");
}

}  // namespace

Table::Table(const data::DataFiles& data, HostLookup host)
    : source_text_(data.text(kFileName)), host_(std::move(host)) {
  data.load(kFileName, [&](const util::Value& document) {
    for (const auto& [name, row] : document.object()) processors_.push_back(processor_from(name, row));
  });
}

const Processor* Table::find(std::string_view name) const {
  const auto found = std::ranges::find(processors_, name, &Processor::name);
  return found == processors_.end() ? nullptr : &*found;
}

const Processor* Table::find_machine(unsigned machine) const {
  const auto found = std::ranges::find(processors_, machine, &Processor::machine);
  return found == processors_.end() || machine == 0 ? nullptr : &*found;
}

std::vector<Gpu> Table::resolve(const std::vector<std::string>& lists) const {
  std::vector<Gpu> gpus;
  for (const std::string& list : lists) {
    if (list.find_first_not_of(",; \t") == std::string::npos)
      throw util::Error("the list of GPUs is empty", "name one, such as gfx942 or \"RX 7900 XTX\"");
    for (const std::string_view name : util::split(list, ",;")) {
      if (util::trim(name).empty()) continue;
      for (Gpu& gpu : resolve_name(util::trim(name)))
        if (std::ranges::count(gpus, gpu.target, &Gpu::target) == 0) gpus.push_back(std::move(gpu));
    }
  }
  return gpus;
}

std::vector<Gpu> Table::resolve_name(std::string_view name, bool is_shortened) const {
  if (host_ && util::lower(name) == "host") return resolve({host_()});
  const std::optional<Target> parsed = Target::parse(util::lower(name));
  if (!parsed)
    throw util::Error("cannot read the GPU name '" + std::string(name) + "'",
                      "features are written as in gfx90a:sramecc+:xnack-");
  const std::string key = comparable(parsed->processor);
  const auto is_key = [&](const std::string& candidate) { return comparable(candidate) == key; };

  std::vector<Gpu> gpus;
  for (const Processor& processor : processors_) {
    auto product = std::ranges::find_if(processor.products, is_key);
    for (const auto& [cpu, its_product] : processor.cpus)
      if (is_key(cpu)) product = std::ranges::find(processor.products, its_product);
    const bool by_product = product != processor.products.end();
    // A generic target stands for its members: no GPU is generic.
    const bool by_group = std::ranges::any_of(processor.families, is_key) || processor.generic == parsed->processor;
    if (processor.is_generic() || !(by_product || by_group || processor.name == parsed->processor)) continue;
    Target target = *parsed;
    target.processor = processor.name;
    require_features(target, processor);
    gpus.push_back({std::move(target), by_product ? *product : ""});
  }
  if (!gpus.empty()) return gpus;
  if (const std::string product = product_in(parsed->processor); !is_shortened && !product.empty()) try {
      return resolve_name(product, true);
    } catch (const util::Error&) {
      throw unknown_name(name);
    }
  throw unknown_name(name);
}

util::Error Table::unknown_name(std::string_view name) const {
  const std::string message = "unknown GPU '" + std::string(name) + "'";
  if (name.starts_with("gfx") && util::contains(name, " gfx"))
    return util::Error(message, "separate GPUs with commas or semicolons");

  if (name == "all" || (name.size() <= 2 && util::parse_unsigned(name)))
    return util::Error(message,
                       "name a kind of GPU, or `host` for this machine's; HIP_VISIBLE_DEVICES chooses by number");

  std::vector<std::string> names;
  for (const Processor& processor : processors_) {
    if (!processor.is_generic()) names.push_back(processor.name);
    for (const auto* others : {&processor.products, &processor.families})
      for (const std::string& other : *others) util::add_once(names, other);
  }
  std::vector<std::string> keys(names.size());
  std::ranges::transform(names, keys.begin(), comparable);
  const std::string wanted = comparable(processor_of(name));
  std::vector<std::string> close = holding_or_held(wanted, keys);
  if (close.empty()) close = util::nearest(wanted, keys, kMostSuggested);
  for (std::string& key : close) key = names[static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin())];
  return util::Error(message, close.empty() ? "name a target (gfx942), a product (MI300X), a family (rdna3) or `host`"
                                            : "did you mean " + util::join_words(close, "or") + "?");
}

std::vector<std::string> target_ids(const std::vector<Gpu>& gpus) {
  std::vector<std::string> ids(gpus.size());
  std::ranges::transform(gpus, ids.begin(), [](const Gpu& gpu) { return gpu.target.id(); });
  return ids;
}

std::map<std::string, std::string> Table::stand_ins_among(const std::vector<std::string>& built) const {
  std::map<std::string, std::string> stand_ins;
  for (const Processor& processor : processors())
    for (const std::string& other : processor.runs_code_for)
      if (!util::has(built, processor.name) && util::has(built, other)) stand_ins.emplace(processor.name, other);
  return stand_ins;
}

}  // namespace gfxstack::gpu
