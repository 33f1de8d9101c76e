// A .deb is an ar archive of debian-binary, control.tar and data.tar, the last two usually compressed (deb(5)).

#include "base/util/text.hpp"
#include "inputs/binary/ar.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/package.hpp"
#include "inputs/image/pipeline.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::image {
namespace {

using util::FormatError;

PackageId read_control(const util::SourcePtr& control) {
  std::string fields;
  Pipeline tar(util::producer_of(control), nullptr);
  visit_tarball(tar.input(), [&](const Entry& entry, const util::Content* content) {
    if (content != nullptr && member_name(entry.path) == "control") fields = content->input.read(kLargestDocument);
  });
  tar.finish();
  PackageId id{"dpkg", util::header_value(fields, "Package"), util::header_value(fields, "Version"),
               util::header_value(fields, "Architecture")};
  if (id.name.empty()) throw FormatError("its control file names no package");
  return id;
}

}  // namespace

bool starts_deb(util::Bytes head) {
  return head.starts_with(binary::kArMagic) && head.substr(binary::kArMagic.size()).starts_with("debian-binary");
}

Artifact open_deb(const util::SourcePtr& deb) {
  util::SourcePtr control;
  util::SourcePtr data;
  util::Input input(util::stream_of(deb));
  binary::for_each_ar_member({input, deb->size(), deb}, [&](std::string_view name, const util::Content& member) {
    if (!control && name.starts_with("control.tar")) control = member.source;
    if (!data && name.starts_with("data.tar")) data = member.source;
  });
  if (!control || !data) throw FormatError("the package is cut short: it lacks control.tar or data.tar");

  Layer layer{.package = read_control(control)};
  layer.read = [data](const Visitor& visit, Meter& meter) {
    Pipeline tar(util::producer_of(data), &meter);
    visit_tarball(tar.input(), visit);
    tar.finish();
  };
  return {.source = "deb", .layers = {layer}};
}

}  // namespace gfxstack::image
