#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/slim/output.hpp"
#include "inputs/binary/reader.hpp"
#include "inputs/engine/image_file.hpp"
#include "inputs/image/archive_writer.hpp"
#include "inputs/image/folder.hpp"
#include "inputs/image/package.hpp"

namespace gfxstack::slim {
namespace {

namespace fs = std::filesystem;

class FileOutput final : public Output, public FileSink {
 public:
  FileOutput(const util::Path& path, bool is_wheel) : path_(path), is_wheel_(is_wheel), pending_(path) { start(); }

  void write(const check::Subject& subject, Rewriter& rewriter, inventory::Progress& progress) override {
    const image::Artifact& artifact = subject.inventory.artifact();
    if (artifact.source != (zip_ ? "wheel" : "file"))
      throw util::Error(artifact.name + " is not a wheel, so it cannot become one", "write --output oci-archive:FILE");
    progress.total += artifact.layers[0].stored_bytes;
    rewriter.run({0}, [this](std::size_t /*layer*/) -> FileSink& { return start(); }, progress.done, nullptr);
    if (!zip_) fs::permissions(pending_.path(), fs::status(artifact.name).permissions() & fs::perms::all);
  }

  std::unique_ptr<inventory::Inventory> read_back(const check::Subject& subject, inventory::Scanner& scanner) override {
    const util::SourcePtr bytes = util::source_of(util::File::open(pending_.path()));
    image::Artifact artifact =
        zip_ ? image::open_zip(bytes) : image::open_lone_file(subject.inventory.artifact().name, bytes);
    artifact.name = path_;
    auto layers = scanner.scan(artifact);
    return std::make_unique<inventory::Inventory>(std::move(artifact), std::move(layers));
  }

  void publish(const check::Subject& /*subject*/, Result& result) override {
    result.after.stored = file_.size();
    pending_.commit();
    result.output = path_;
  }

  void add(const image::Entry& entry, const image::Attributes& attributes, util::Input* content,
           const inventory::Stored* /*stored*/) override {
    if (!zip_) {
      for (util::Bytes chunk; !(chunk = content->take()).empty();) file_.write(chunk);
      return;
    }
    image::Entry member = entry;
    member.path = attributes.path_in_wheel;
    zip_->add(member, attributes, content);
  }

  void finish() override {
    if (zip_) zip_->finish();
  }

 private:
  FileSink& start() {
    zip_.reset();
    file_ = util::File::create(pending_.path());
    if (is_wheel_) zip_.emplace(image::ArchiveWriter::Format::zip, [this](util::Bytes bytes) { file_.write(bytes); });
    return *this;
  }

  util::Path path_;
  bool is_wheel_;
  util::PendingOutput pending_;
  util::File file_;
  std::optional<image::ArchiveWriter> zip_;
};

std::string head_of(const std::string& name) {
  return fs::is_regular_file(name) ? util::source_of(util::File::open(name))->head(binary::kHeadSize) : "";
}

}  // namespace

std::unique_ptr<Output> file_output(const Request& request) {
  const std::string& input = request.what.artifacts.at(0);
  util::Path path = request.output;
  const std::string head = head_of(input);
  const bool is_lone = binary::is_binary(head) && !image::starts_deb(head);
  const bool is_for_image = (util::contains(request.output, ":") && !fs::exists(path.parent_path())) ||
                            path.extension() == ".tar" || path.extension() == ".sif";
  if (path.extension() != ".whl" && (is_for_image || !(is_lone || input.ends_with(".whl")))) return nullptr;
  // A wheel's name is part of it.
  if (!path.has_filename() || fs::is_directory(path)) path /= util::Path(input).filename();
  if (!is_lone && path.extension() != ".whl")
    throw util::Error(request.output + " is neither a folder nor the name of a wheel", "end it in /, or in .whl");
  if (is_lone && engine::names_archive(path) && path.extension() != util::Path(input).extension())
    throw util::Error(
        input + " will still be a binary, but the name " + path.filename().string() + " suggests an archive",
        "give it a name like the input's, or end it in .tar for an image");
  if (fs::exists(path) && !fs::is_regular_file(path)) throw util::Error(path.string() + " exists, and is not a file");
  require_apart(input, path);
  if (request.output.ends_with('/')) util::make_folders(request.output);
  return std::make_unique<FileOutput>(path, path.extension() == ".whl");
}

}  // namespace gfxstack::slim
