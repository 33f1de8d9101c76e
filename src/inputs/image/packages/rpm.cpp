// A .rpm file:
//
//   96 bytes that are obsolete but for the magic
//   a header of signatures, padded to 8 bytes     it has the digest of the next header, and the size of all the rest
//   the package's header                          it has the digest of the payload
//   the payload, a compressed cpio archive

#include <sys/stat.h>

#include <charconv>

#include "inputs/binary/rpm_header.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/package.hpp"
#include "inputs/image/pipeline.hpp"

namespace gfxstack::image {
namespace {

using binary::RpmHeader;
using util::FormatError;

constexpr std::uint64_t kLeadSize = 96;
constexpr std::string_view kHeaderMagic = "\x8e\xad\xe8\x01";
constexpr std::size_t kHeaderPrefix = 8;  // the magic and four spare bytes

constexpr std::uint32_t kSignatureLongSize = 270;
constexpr std::uint32_t kSignatureHeaderSha256 = 273;
constexpr std::uint32_t kSignatureSize = 1000;
constexpr std::uint32_t kTagPayloadDigest = 5092;
constexpr std::uint32_t kTagPayloadDigestAlgorithm = 5093;
constexpr std::uint64_t kSha256 = 8;

// With its prefix, which its digest covers.
std::string read_header(const util::Source& rpm, std::uint64_t offset) {
  const std::string start = rpm.read(offset, kHeaderPrefix + RpmHeader::kCountsSize, "a header");
  if (!start.starts_with(kHeaderMagic)) throw FormatError("a header of the package is damaged");
  return rpm.read(offset, kHeaderPrefix + RpmHeader::size_from(start.substr(kHeaderPrefix)), "a header");
}

void require_sha256(const std::string& found, std::string_view expected_hex, std::string_view part) {
  if (!expected_hex.empty() && codec::digest_hex(found) != expected_hex)
    throw FormatError("its " + std::string(part) + " does not match its digest, so the package is damaged");
}

// libarchive allocates for a name or a link whatever its header says, so each header is looked at before it gets there.
// Returns the length of the next member with its padding, or 0 if none follows.
std::uint64_t checked_member_size(util::Input& cpio) {
  constexpr std::size_t kHeaderSize = 110;  // "070701", then 13 numbers of 8 hexadecimal digits
  const util::Bytes header = cpio.peek(kHeaderSize);
  if (header.size() < kHeaderSize || !header.starts_with("07070")) return 0;
  const auto number = [&](std::size_t index) {
    const char* digits = header.data() + 6 + 8 * index;
    std::uint64_t value = 0;
    if (std::from_chars(digits, digits + 8, value, 16).ptr != digits + 8) throw FormatError("its payload is damaged");
    return value;
  };
  const std::uint64_t size = number(6);
  const std::uint64_t name_size = number(11);
  if ((header[5] != '1' && header[5] != '2') || name_size > kLongestPath + 1 ||
      (S_ISLNK(number(1)) && size > kLongestPath))
    throw FormatError("its payload is damaged");
  return (kHeaderSize + name_size + 3) / 4 * 4 + (size + 3) / 4 * 4;
}

void visit_payload(util::Input& cpio, const Visitor& visit) {
  // rpm's own kind of cpio, which keeps names and sizes only in the header.
  if (cpio.peek(6) == "07070X")
    throw util::Error("its payload has the form that rpm 6 uses, and older ones for a file over 4 GB",
                      "check what `rpm2archive` makes of it");
  if (cpio.peek(1).empty()) throw FormatError("the package is cut short");
  util::Input checked(util::stream_of([&cpio, left = std::uint64_t{0}]() mutable {
    if (left == 0) left = checked_member_size(cpio);
    const util::Bytes chunk = cpio.take(left);
    left -= chunk.size();
    return chunk;
  }));
  ArchiveReader(checked, ArchiveReader::Format::cpio).visit_all(visit);
}

}  // namespace

bool starts_rpm(util::Bytes head) { return head.starts_with("\xed\xab\xee\xdb"); }

Artifact open_rpm(const util::SourcePtr& rpm) {
  const std::string signature_bytes = read_header(*rpm, kLeadSize);
  const RpmHeader signatures(util::Bytes(signature_bytes).substr(kHeaderPrefix));
  const std::uint64_t header_at = kLeadSize + (signature_bytes.size() + 7) / 8 * 8;
  const std::string header_bytes = read_header(*rpm, header_at);
  require_sha256(codec::digest_of(header_bytes), signatures.text(kSignatureHeaderSha256), "header");
  const std::uint64_t size =
      signatures.number(kSignatureLongSize).value_or(signatures.number(kSignatureSize).value_or(0));
  if (!util::fits(header_at, size, rpm->size())) throw FormatError("the package is cut short");

  const RpmHeader header(util::Bytes(header_bytes).substr(kHeaderPrefix));
  const bool has_sha256 = header.number(kTagPayloadDigestAlgorithm).value_or(kSha256) == kSha256;
  const std::string digest(has_sha256 ? header.text(kTagPayloadDigest) : "");
  Layer layer{.package = PackageId{"rpm", header.name(), header.version(), header.architecture()}};
  layer.read = [rpm, digest, payload_at = header_at + header_bytes.size()](const Visitor& visit, Meter& meter) {
    Pipeline payload(util::producer_of(rpm, payload_at), &meter, DigestOf::stored);
    visit_payload(payload.input(), visit);
    require_sha256(payload.finish(), digest, "payload");
  };
  return {.source = "rpm", .layers = {layer}};
}

}  // namespace gfxstack::image
