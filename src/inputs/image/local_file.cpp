#include "inputs/image/local_file.hpp"

#include "base/codec/decompress.hpp"
#include "inputs/binary/reader.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/folder.hpp"
#include "inputs/image/package.hpp"
#include "inputs/image/sif.hpp"
#include "inputs/image/squashed_image.hpp"
#include "inputs/image/squashfs.hpp"

namespace gfxstack::image {
namespace {

using util::FormatError;

// Enough of a tar stream to see the names of its first few members.
constexpr std::size_t kTarHead = 64 * util::kKiB;

struct Request {
  std::string path;
  std::optional<SavedFormat> image_format;
  const Choice& choice;
  LayerSink& sink;
};

FormatError unrecognised() {
  return FormatError("it is not an image, a package, an archive or a binary", "see `gfxstack check --help`");
}

Artifact saved_image(Members& members, const Request& request) {
  Artifact artifact = read_saved_image(members, request.image_format.value_or(SavedFormat::either), request.choice);
  artifact.source += "-archive";
  return artifact;
}

Artifact open_plain_tar(const util::SourcePtr& source, const std::string& identity, const Request& request) {
  if (request.image_format || starts_saved_image(source->head(kTarHead)))
    return saved_image(*members_of_tar(source, identity), request);
  Layer layer{.name = request.path, .identity = identity, .stored_bytes = source->size()};
  layer.read = [source](const Visitor& visit, Meter& meter) {
    util::Input input(util::stream_of(source));
    visit_tarball(input, visit, source);
    meter += source->size();
  };
  return {.source = "tarball", .layers = {layer}};
}

// `layer` describes the whole stream, for the case that it is a tarball. `reopen` is empty for a pipe.
Artifact open_tar_stream(const std::shared_ptr<Pipeline>& tar, Layer layer, const Opener& reopen,
                         const Request& request) {
  const util::Bytes head = tar->input().peek(kTarHead);
  if (!starts_tar(head)) throw unrecognised();
  const bool is_image = request.image_format || starts_saved_image(head);
  if (is_image && request.choice.spools)
    return saved_image(*members_of_tar(util::source_of(spooled(tar->input())), ""), request);
  if (is_image) return saved_image(*members_of_stream(*tar, reopen, request.sink), request);
  layer.repeatable = static_cast<bool>(reopen);
  layer.package = conda_package_in(tar->input());
  const bool is_conda = layer.package.has_value();
  layer.read = [reopen, is_conda, pipe = reopen ? nullptr : tar](const Visitor& visit, Meter& meter) {
    const std::shared_ptr<Pipeline> pipeline = pipe ? pipe : std::make_shared<Pipeline>(reopen(), &meter);
    visit_tarball(pipeline->input(), is_conda ? without_conda_info(visit) : visit);
    pipeline->finish();
  };
  return {.source = is_conda ? "conda" : "tarball", .layers = {layer}};
}

bool starts_package(util::Bytes head) {
  return starts_zip(head) || starts_deb(head) || starts_rpm(head) || starts_sif(head) || starts_squashfs(head);
}

Artifact open_package(util::File file, const util::SourcePtr& source, util::Bytes head) {
  if (starts_zip(head)) return open_zip(source);
  if (starts_deb(head)) return open_deb(source);
  if (starts_rpm(head)) return open_rpm(source);
  return open_squashed_image(std::move(file));
}

Artifact open_seekable(util::File file, const std::string& identity, const Request& request) {
  const util::SourcePtr source = util::source_of(file.duplicate());
  const std::string head = source->head(kTarBlock);
  if (head.empty()) throw FormatError("it is empty");
  if (starts_tar(head)) return open_plain_tar(source, identity, request);
  if (codec::sniff_compression(head) != codec::Compression::none) {
    const Opener reopen = [source] { return util::producer_of(source); };
    return open_tar_stream(std::make_shared<Pipeline>(reopen(), nullptr),
                           {.name = request.path, .identity = identity, .stored_bytes = source->size()}, reopen,
                           request);
  }
  if (request.image_format) throw FormatError("it is not a tar archive");
  if (starts_package(head)) {
    Artifact artifact = open_package(std::move(file), source, head);
    Layer& layer = artifact.layers.front();
    layer.name = request.path;
    layer.identity = identity;
    layer.stored_bytes = source->size();
    return artifact;
  }
  if (binary::is_binary(head)) return open_lone_file(request.path, source);
  throw unrecognised();
}

Artifact open_pipe(util::File file, const Request& request) {
  const auto pipe = std::make_shared<util::File>(std::move(file));
  const auto stream = std::make_shared<Pipeline>(
      util::producer_of([pipe](std::span<char> buffer) { return pipe->read(buffer); }), nullptr);
  const util::Bytes head = stream->input().peek(kTarBlock);
  if (starts_tar(head) && !request.choice.spools) return open_tar_stream(stream, {.name = request.path}, {}, request);
  if (!head.empty() && !starts_tar(head) && !binary::is_binary(head) && !starts_package(head)) throw unrecognised();
  // The other forms are read at random.
  return open_seekable(spooled(stream->input()), "", request);
}

}  // namespace

Artifact open_local_file(const std::string& path, std::optional<SavedFormat> image_format, const Choice& choice,
                         LayerSink& sink) {
  const Request request{path, image_format, choice, sink};
  if (path != "-" && !std::filesystem::exists(path)) throw util::Error("there is no such file");
  util::File file = path == "-" ? util::File::standard_input() : util::File::open(path);
  if (!file.is_regular()) return open_pipe(std::move(file), request);
  const std::string identity = file.identity();
  return open_seekable(std::move(file), identity, request);
}

}  // namespace gfxstack::image
