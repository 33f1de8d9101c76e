#pragma once

// Whatever the user named (an image, a package, a folder, a file) as a stack of layers, each a stream of files.

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/util/source.hpp"

namespace gfxstack::image {

enum class EntryType : std::uint8_t { file, folder, symlink, hard_link, special };

// What only a faithful copy needs of a file.
struct Attributes {
  std::int64_t seconds = 0;  // since 1970, of its last change
  std::int64_t nanoseconds = 0;
  std::string owner_name;
  std::string group_name;
  std::uint32_t special_type = 0;  // S_IFCHR, S_IFBLK, S_IFIFO or S_IFSOCK
  std::uint64_t device = 0;
  std::map<std::string, std::string> extended;
  std::string path_in_wheel;  // which may not be its path once installed

  static auto fields(auto& self) {
    return std::tie(self.seconds, self.nanoseconds, self.owner_name, self.group_name, self.special_type, self.device,
                    self.extended, self.path_in_wheel);
  }
};

using AttributeReader = std::function<Attributes()>;

struct Entry {
  std::string path;  // as stored: it may be absolute or climb with ".."
  EntryType type = EntryType::file;
  std::uint64_t size = 0;  // of a regular file
  std::string link;
  std::uint32_t mode = 0;
  std::uint32_t owner = 0;
  std::uint32_t group = 0;
  std::string problem;                          // why its content could not be had
  const AttributeReader* attributes = nullptr;  // only while it is visited; null for a lone file

  static auto fields(auto& self) {
    return std::tie(self.path, self.type, self.size, self.link, self.mode, self.owner, self.group, self.problem);
  }
};

// `content` is null unless the entry is a regular file that could be opened.
using Visitor = std::function<void(const Entry& entry, const util::Content* content)>;

// Counts stored bytes as they are read.
using Meter = std::atomic<std::uint64_t>;

struct PackageId {
  std::string manager;  // dpkg, rpm, conda, python, or component for what a spec built
  std::string name;
  std::string version;
  std::string architecture;  // of a package of dpkg or rpm

  static auto fields(auto& self) { return std::tie(self.manager, self.name, self.version, self.architecture); }
};

using Opener = std::function<std::unique_ptr<util::Producer>()>;

// Returns the key for what was learnt from a layer without verifying its digest. It is no digest, so such facts never
// answer for a blob.
inline std::string unverified_key(const std::string& digest) { return "unverified " + digest; }

struct Layer {
  std::string name;         // for messages; layers with one name have one content
  std::string digest;       // if it has one
  bool is_verified = true;  // reading it verifies the digest; false for one that lies unpacked in an engine's store
  std::string identity;     // of the local file that holds it, if one does
  std::uint64_t stored_bytes = 0;
  std::string created_by;
  std::optional<PackageId> package;  // if the layer is a package, which then owns all its files
  bool has_whiteouts = false;
  bool repeatable = true;  // false for a pipe

  // Both throw if the layer is damaged. verify() only checks the digest; it is empty where that saves nothing.
  std::function<void(const Visitor&, Meter&)> read;
  std::function<void(Meter&)> verify;
  // Opens a regular file again, where that is cheap. Such layers' files are read only as far as needed.
  std::function<util::SourcePtr(const std::string& path)> reopen;
  // The blob as it is stored, unverified. Empty unless it is an image's layer that can be read at will.
  Opener stored;
};

// Engines and Apptainer give this PATH to an image that sets none.
inline constexpr std::string_view kDefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

struct HealthCheck {
  std::vector<std::string> argv;
  std::uint64_t interval = 30;  // these three are seconds, and all four have the engines' defaults
  std::uint64_t timeout = 30;
  std::uint64_t start_period = 0;
  std::uint64_t retries = 3;
};

struct Config {
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> environment;
  std::string user;
  std::vector<std::string> entrypoint;
  std::vector<std::string> command;
  std::string workdir;
  std::optional<HealthCheck> health_check;
  std::vector<std::string> ports;  // as in "8080/tcp"
  std::vector<std::string> volumes;
  std::vector<std::string> beyond_oci;  // the parts of an Apptainer image that an OCI configuration cannot express
  std::vector<std::string> history;     // each step's `created_by`; empty for those before the last kBaseLabel
  std::string document;                 // the whole, as JSON; empty unless it is an OCI or Docker image's
};

// How the step starts that `build` puts first after a base image, so that the history shows which layers are the
// base's.
inline constexpr std::string_view kBaseLabel = "gfxstack.base";

struct Artifact {
  std::string name;
  std::string source;        // the form in which it came: "oci-archive", "wheel", "folder", ...
  std::string index_digest;  // of the first index, if any; containerd takes it for the image's id
  std::string digest;        // of an image's manifest or, where it has none, of its configuration
  std::string id;            // of an image in a registry or an engine: the digest of its configuration
  bool is_image = false;
  Config config;
  std::vector<Layer> layers;
  std::map<std::string, std::string> named_files;  // lone files: the path in the tree, and as it was given
  std::size_t base_layers = 0;                     // those before the last kBaseLabel
};

// An image in a pipe shows its layers before it says what they are, so they must be read as they go by.
class LayerSink {
 public:
  virtual ~LayerSink() = default;
  // Whether the layer with this digest, or with this unverified_key(), is known already and need not be read.
  virtual bool knows(const std::string& key) = 0;
  // Reads the layer now. `layer.digest` is set by the time that its read() returns.
  virtual void take(const Layer& layer) = 0;
};

// Limits, far above any real image.
inline constexpr std::size_t kMostLayers = 1000;
inline constexpr std::uint64_t kLargestDocument = 16 * util::kMiB;
inline constexpr std::uint64_t kLargestFile = 256 * util::kGiB;
inline constexpr std::size_t kLongestPath = 4096;

}  // namespace gfxstack::image
