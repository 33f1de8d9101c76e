#include "check/example.hpp"

#include "base/codec/content_hash.hpp"
#include "base/util/text.hpp"
#include "commands/check/subject.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::check {
namespace {

using inventory::Facts;
using inventory::FileRecord;
using Words = std::vector<std::string_view>;

const Knowledge& knowledge() {
  static const Knowledge kKnowledge{data::DataFiles()};
  return kKnowledge;
}

std::pair<std::string, std::string> split_at(std::string_view word, char mark) {
  const std::size_t at = word.find(mark);
  return {std::string(word.substr(0, at)), at == std::string_view::npos ? "" : std::string(word.substr(at + 1))};
}

std::uint32_t number(std::string_view text) { return static_cast<std::uint32_t>(util::parse_unsigned(text).value()); }

template <class Change>
void each_entry(Facts& facts, Change change) {
  for (binary::Bundle& bundle : facts.binary.gpu_code.bundles)
    for (binary::CodeObject& entry : bundle.entries) change(entry);
}

std::vector<std::string> list(const std::string& value) {
  const Words words = util::split(value, ",");
  return {words.begin(), words.end()};
}

bool describe_linking(binary::Linking& linking, const std::string& key, const std::string& value) {
  const std::map<std::string, std::function<void()>> words{
      {"program", [&] { linking.interpreter = "/lib/ld.so"; }},
      {"soname", [&] { linking.soname = value; }},
      {"needs", [&] { linking.needed = list(value); }},
      {"rpath", [&] { linking.rpath = value; }},
      {"runpath", [&] { linking.runpath = value; }},
      {"misaligned", [&] { linking.defect = "a segment is not page-aligned"; }},
      {"execstack", [&] { linking.executable_stack = true; }},
      {"uses", [&] { linking.needed_versions.push_back({split_at(value, '@').first, split_at(value, '@').second}); }},
      {"defines", [&] { linking.defined_versions = list(value); }},
      {"wants", [&] { linking.wanted_symbols = util::join(list(value), "\n"); }},
      {"exports", [&] { linking.exported_symbols = {binary::symbol_hash(value)}; }},
  };
  if (words.contains(key)) words.at(key)();
  return words.contains(key);
}

void describe_binary(Facts& facts, const std::string& key, const std::string& value) {
  binary::GpuCode& code = facts.binary.gpu_code;
  if (key == "code" || key == "kernel") {
    if (key == "kernel") facts.binary = {{.kind = binary::FileKind::loose}};
    for (const std::string_view targets : util::split(value, "|")) {
      code.bundles.emplace_back();
      for (const std::string_view target : util::split(targets, ","))
        code.bundles.back().entries.push_back({.target = std::string(target), .bytes = 1, .kernels = 10});
    }
  } else if (key == "embedded") {
    code.embedded.emplace_back();
    for (const std::string& target : list(value)) code.embedded[0].entries.push_back({.target = target, .bytes = 1});
  } else if (key == "opens") {
    code.names = list(value);
  } else if (key == "version") {
    each_entry(facts, [&](binary::CodeObject& entry) { entry.version = number(value); });
  } else if (key == "empty") {
    each_entry(facts,
               [&](binary::CodeObject& entry) { entry.empty_kernels = entry.target == value ? entry.kernels : 0; });
  } else if (key == "compressed") {
    for (binary::Bundle& bundle : code.bundles) bundle = {binary::Container::compressed, number(value), bundle.entries};
  } else if (key == "cuda") {
    code.has_cuda = true;
  } else if (key == "damaged") {
    facts.damage = "it is cut short";
  } else if (key == "shards") {
    for (const std::string& shard : list(value)) facts.settings.push_back({"shard", shard});
  } else if (key != "elf" && !describe_linking(*facts.binary.linking, key, value)) {
    throw util::Error("unknown word in an example: " + key);
  }
}

class Builder {
 public:
  Builder() {
    start_layer("");
    add_file("/lib/ld.so", {"elf"});
  }

  void read(std::string_view line) {
    const auto [first, rest] = split_at(util::trim(line), ' ');
    if (first == "gpu") {
      request_.gpus = knowledge().gpus.resolve({rest});
    } else if (first == "deep") {
      request_.reading = binary::Reading::deep;
    } else if (first == "command") {
      for (const std::string_view word : util::split(rest, " ")) artifact_.config.command.emplace_back(word);
    } else if (first == "env") {
      artifact_.config.environment[split_at(rest, '=').first] = split_at(rest, '=').second;
    } else if (first == "end-of-base") {
      request_.base_config = artifact_.config;
      artifact_.base_layers = layers_.size();
      start_layer("");
    } else if (first == "given") {
      request_.environment.insert(split_at(rest, '='));
    } else if (first == "label") {
      artifact_.config.labels.insert(split_at(rest, '='));
    } else if (first == "workdir") {
      artifact_.config.workdir = rest;
    } else if (first == "user") {
      artifact_.config.user = rest;
    } else if (first == "require" || first == "forbid") {
      (first == "require" ? request_.require : request_.forbid).push_back(rest);
    } else if (first == "pip") {
      add_distribution(util::split(rest, " "));
    } else if (first == "torch") {
      add_torch(util::split(rest, " "));
    } else if (first == "layer") {
      start_layer(rest);
    } else if (first == "component") {
      const auto [name, path] = split_at(rest, ' ');
      add_text(std::string(inventory::kComponentLists) + "/" + name + ".list", "/.\n" + path + "\n");
    } else if (first == "dpkg") {
      add_dpkg(util::split(rest, " "));
    } else if (rest.starts_with("text=")) {
      add_text(first, util::replace_all(split_at(rest, '=').second, "\\n", "\n"));
    } else if (!first.empty()) {
      add_file(first, util::split(rest, " "));
    }
  }

  report::CheckReport finish() {
    if (!dpkg_status_.empty()) add_text("/var/lib/dpkg/status", dpkg_status_);
    const inventory::Inventory inventory(artifact_, {layers_.begin(), layers_.end()});
    return judge(Subject(inventory, knowledge(), request_));
  }

 private:
  void start_layer(const std::string& step) {
    artifact_.layers.push_back({.created_by = step, .has_whiteouts = true});
    layers_.push_back(std::make_shared<inventory::LayerFacts>());
  }

  FileRecord& add(const std::string& path) {
    return layers_.back()->emplace_back(FileRecord{.entry = {.path = path, .size = 1, .mode = 0755}});
  }

  void add_text(const std::string& path, const std::string& text) {
    util::Input input(text);
    add(path).facts =
        inventory::extract_facts(util::base_name(path), {input, text.size(), nullptr}, {knowledge().gpus});
  }

  void add_dpkg(const Words& words) {
    const std::string name(words.at(0));
    dpkg_status_ += "Package: " + name + "\nVersion: " + std::string(words.at(1)) + "\n\n";
    add_text("/var/lib/dpkg/info/" + name + ".list", "/.\n" + util::join(Words(words.begin() + 2, words.end()), "\n"));
  }

  // SITE NAME VERSION, then requirements and owns=PATH,...
  void add_distribution(const Words& words) {
    const std::string title = std::string(words.at(1)) + "-" + std::string(words.at(2));
    const std::string folder = std::string(words[0]) + "/" + title + ".dist-info/";
    std::string metadata = "Name: " + std::string(words[1]) + "\nVersion: " + std::string(words[2]) + "\n";
    std::string record = "\n";
    for (const std::string_view word : Words(words.begin() + 3, words.end())) {
      if (!word.starts_with("owns=")) metadata.append("Requires-Dist: ").append(word).append("\n");
      if (word.starts_with("owns="))
        for (const std::string& path : list(split_at(word, '=').second)) record += path + ",sha256=" + title + ",1\n";
    }
    add_text(folder + "METADATA", metadata);
    add_text(folder + "RECORD", record);
  }

  // SITE VERSION hip=... or cuda=..., then as for any distribution.
  void add_torch(Words words) {
    const auto [kind, version] = split_at(words.at(2), '=');
    add(std::string(words[0]) + "/torch/__init__.py");
    add_text(std::string(words[0]) + "/torch/version.py",
             "__version__ = '" + std::string(words[1]) + "'\n" + kind + ": Optional[str] = '" + version + "'\n");
    words[2] = std::exchange(words[1], "torch");
    add_distribution(words);
  }

  void add_file(const std::string& path, const Words& words) {
    FileRecord& file = add(path);
    for (const std::string_view word : words) {
      const auto [key, value] = split_at(word, '=');
      if (key == "size") {
        file.entry.size = number(value);
      } else if (key == "content") {
        file.hash = codec::content_hash(value);
      } else if (key == "mode") {
        file.entry = {.path = path,
                      .type = image::EntryType::folder,
                      .mode = static_cast<std::uint32_t>(std::stoul(value, nullptr, 8))};
      } else if (key == "link") {
        file.entry = {.path = path, .type = image::EntryType::symlink, .link = value};
      } else {
        if (!file.facts) file.facts = std::make_unique<Facts>(Facts{.binary = {.linking = binary::Linking()}});
        describe_binary(*file.facts, key, value);
      }
    }
  }

  Request request_;
  image::Artifact artifact_{.name = "example", .source = "oci", .is_image = true};
  std::vector<std::shared_ptr<inventory::LayerFacts>> layers_;
  std::string dpkg_status_;
};

}  // namespace

report::CheckReport judge_example(std::string_view example) {
  Builder builder;
  for (const std::string_view line : util::split(example, "\n")) builder.read(line);
  return builder.finish();
}

std::vector<std::string> problems_in(std::string_view example) {
  std::vector<std::string> lines;
  for (const report::Finding& finding : judge_example(example).findings)
    if (finding.severity != report::Severity::note)
      lines.push_back(std::string(name_of(finding.severity)) + "[" + finding.rule + "]: " + finding.message);
  return lines;
}

std::string verdict_of(std::string_view example) {
  return std::string(name_of(judge_example(example).gpus.at(0).verdict()));
}

}  // namespace gfxstack::check
