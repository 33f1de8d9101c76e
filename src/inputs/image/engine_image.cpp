#include "inputs/image/engine_image.hpp"

#include <algorithm>

#include "base/util/pack.hpp"
#include "inputs/image/archive_writer.hpp"
#include "inputs/image/saved_image.hpp"
#include "inputs/image/unpacked_layer.hpp"

namespace gfxstack::image {
namespace {

// All that was asked of a saved image, which is enough to read it once more without the archive.
struct Notes {
  struct Member {
    std::string name;
    std::string text;  // a document's content, or a layer's digest

    static auto fields(auto& self) { return std::tie(self.name, self.text); }
  };

  std::vector<Member> documents;
  std::vector<Member> layers;

  static auto fields(auto& self) { return std::tie(self.documents, self.layers); }
};

// Answers from an archive and takes notes, or with no archive answers from the notes.
class NotedMembers final : public Members {
 public:
  NotedMembers(Notes& notes, Members* archive) : notes_(notes), archive_(archive) {}

  std::optional<std::string> document(const std::string& name) override {
    if (archive_ != nullptr)
      if (std::optional<std::string> text = archive_->document(name))
        notes_.documents.push_back({name, std::move(*text)});
    const auto found = std::ranges::find(notes_.documents, name, &Notes::Member::name);
    return found == notes_.documents.end() ? std::nullopt : std::optional(found->text);
  }

  Layer layer(const std::string& name, const std::string& digest, DigestOf digest_of,
              std::optional<std::uint64_t> size) override {
    if (archive_ == nullptr)
      return {.name = "layer " + name, .digest = digest, .has_whiteouts = true, .repeatable = false};
    notes_.layers.push_back({name, digest});
    return archive_->layer(name, digest, digest_of, size);
  }

 private:
  Notes& notes_;
  Members* archive_;
};

std::optional<Artifact> recall(const std::optional<std::string>& packed, const Choice& choice, LayerSink& sink) {
  if (!packed) return std::nullopt;
  Notes notes;
  util::Unpacker(*packed).get(notes);
  NotedMembers members(notes, nullptr);
  Artifact artifact = read_saved_image(members, SavedFormat::docker, choice);
  for (Layer& layer : artifact.layers) {
    layer.is_verified = sink.knows(layer.digest);
    if (!layer.is_verified && !sink.knows(unverified_key(layer.digest))) return std::nullopt;
  }
  return artifact;
}

// Presents an image in an engine's store as the archive that the engine would save.
class UnpackedMembers final : public Members {
 public:
  UnpackedMembers(const engine::ImageStore& store, engine::UnpackedImage image, LayerSink& sink)
      : store_(store), image_(std::move(image)), sink_(sink) {}

  std::optional<std::string> document(const std::string& name) override {
    if (name == "config") return image_.config;
    if (name != "manifest.json") return std::nullopt;
    std::vector<std::string> numbers;
    while (numbers.size() < image_.layers.size()) numbers.push_back(std::to_string(numbers.size()));
    return util::to_json(util::Value::Array{util::Value::Object{{"Config", "config"}, {"Layers", numbers}}});
  }

  Layer layer(const std::string& name, const std::string& digest, DigestOf /*digest_of*/,
              std::optional<std::uint64_t> /*size*/) override {
    Layer layer = unpacked_layer(store_, image_.layers.at(std::stoul(name)), digest);
    layer.is_verified = sink_.knows(digest);  // If so, it is not read at all.
    return layer;
  }

 private:
  const engine::ImageStore& store_;
  engine::UnpackedImage image_;
  LayerSink& sink_;
};

Artifact read_spooled(const engine::ImageStore& store, const std::string& id, const Choice& choice) {
  Pipeline tar(store.save(id), nullptr);
  return read_saved_image(*members_of_tar(util::source_of(spooled(tar.input())), ""), SavedFormat::docker, choice);
}

// Podman, and Docker before 25, do not name a layer blobs/DIGEST, but a rebuild keeps the names of unchanged ones.
std::string layer_key(const std::string& member) { return "engine layer " + member; }

}  // namespace

Artifact open_engine_image(const engine::ImageStore& store, const std::string& id, const OpenOptions& options,
                           LayerSink& sink) {
  const Choice choice{.platform = options.platform};
  const std::string key = "engine image 1 " + store.kind() + " " + id + " " + options.platform;
  std::optional<Artifact> artifact =
      options.spools ? read_spooled(store, id, choice) : recall(options.cache.load(key), choice, sink);
  const auto read_and_note = [&](Members& archive) {
    Notes notes;
    NotedMembers members(notes, &archive);
    artifact = read_saved_image(members, SavedFormat::docker, choice);
    util::Packer packer;
    packer.put(notes);
    options.cache.store(key, packer.take());
    return notes;
  };
  if (auto unpacked = !artifact && options.reads_in_place ? store.unpacked(id) : std::nullopt) {
    UnpackedMembers members(store, std::move(*unpacked), sink);
    read_and_note(members);
  }
  if (!artifact) {
    const Opener save = [store, id] { return store.save(id); };
    const auto guess = [&](const std::string& member) { return options.cache.load(layer_key(member)).value_or(""); };
    Pipeline tar(save(), nullptr);
    const Notes notes = read_and_note(*members_of_stream(tar, save, sink, guess));
    for (const Notes::Member& layer : notes.layers)
      if (digest_in_name(layer.name).empty()) options.cache.store(layer_key(layer.name), layer.text);
  }
  artifact->source = store.kind();
  artifact->digest = id;
  artifact->id = id;
  return std::move(*artifact);
}

// The engine takes a layer that it has by its digest, and never opens its file. If it did, the empty file would fail
// that digest.
std::string with_other_config(const engine::ImageStore& store, const std::string& config, const util::Path& scratch) {
  const std::string config_name = std::string(codec::digest_hex(codec::digest_of(config))) + ".json";
  std::map<std::string, std::string> members{{config_name, config}};
  std::vector<std::string> layers;
  for (const std::string& digest : util::parse_json(config)["rootfs"]["diff_ids"].strings())
    members[layers.emplace_back(std::string(codec::digest_hex(digest)) + ".tar")] = "";
  members["manifest.json"] =
      util::to_json(util::Value::Array{util::Value::Object{{"Config", config_name}, {"Layers", layers}}});

  const util::File file = util::File::create(scratch / "config.tar");
  ArchiveWriter writer(ArchiveWriter::Format::tar, [&](util::Bytes bytes) { file.write(bytes); });
  for (const auto& [name, content] : members) {
    util::Input input(content);
    writer.add({.path = name, .size = content.size(), .mode = 0644}, {}, &input);
  }
  writer.finish();
  return store.load(scratch / "config.tar", "");
}

}  // namespace gfxstack::image
