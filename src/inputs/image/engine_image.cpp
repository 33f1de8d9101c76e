#include "inputs/image/engine_image.hpp"

#include <algorithm>

#include "base/util/pack.hpp"
#include "inputs/image/saved_image.hpp"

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
  if (!std::ranges::all_of(notes.layers, [&](const Notes::Member& layer) { return sink.knows(layer.text); }))
    return std::nullopt;
  NotedMembers members(notes, nullptr);
  return read_saved_image(members, SavedFormat::docker, choice);
}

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
  if (!artifact) {
    const Opener save = [store, id] { return store.save(id); };
    const auto guess = [&](const std::string& member) { return options.cache.load(layer_key(member)).value_or(""); };
    Pipeline tar(save(), nullptr);
    const std::unique_ptr<Members> archive = members_of_stream(tar, save, sink, guess);
    Notes notes;
    NotedMembers members(notes, archive.get());
    artifact = read_saved_image(members, SavedFormat::docker, choice);

    util::Packer packer;
    packer.put(notes);
    options.cache.store(key, packer.take());
    for (const Notes::Member& layer : notes.layers)
      if (digest_in_name(layer.name).empty()) options.cache.store(layer_key(layer.name), layer.text);
  }
  artifact->source = store.kind();
  artifact->digest = id;
  artifact->id = id;
  return std::move(*artifact);
}

}  // namespace gfxstack::image
