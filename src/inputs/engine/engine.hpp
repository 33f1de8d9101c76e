#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/error.hpp"
#include "base/util/process.hpp"
#include "inputs/engine/image_file.hpp"
#include "inputs/engine/kind.hpp"
#include "inputs/engine/remotes.hpp"

namespace gfxstack::engine {

// How a build's RUN steps are kept apart from the machine, from the most to the least.
enum class Sandbox { standard, host_network, chroot, chroot_with_our_limits };

struct BuildJob {
  util::Path containerfile;
  util::Path context;
  util::Path id_file;  // receives the image's id
  bool use_cache = true;
  std::string target;                         // a stage; empty for the last
  bool has_mounts = false;                    // which Docker's old builder does not know
  bool keeps_health_check = false;            // OCI's format, which Buildah and Podman write by default, has none
  std::map<std::string, util::Path> secrets;  // by id
  bool exports_cache = false;                 // if there is a registry to take it
  bool keeps_image = true;                    // if not, only the status counts, and a remote builder sends nothing back
  std::vector<std::string> options;           // further ones, as the engine takes them
};

using LineHandler = std::function<void(std::string_view)>;

// Why an engine failed, in its own words.
std::string complaint_of(const util::Completed& completed);
// If it fails, an Error says that it could not do the `job`, and why.
util::Completed run_or_throw(const util::Invocation& invocation, std::string_view job);

// Returns options that keep a container to the limits of this process. As root, Podman and Buildah would raise them,
// which a restricted machine does not allow.
std::vector<std::string> own_limit_options();

// This machine cannot build.
class NoEngine : public util::Error {
 public:
  using Error::Error;
};

// Buildah, Podman or Docker, driven through its command line.
class Engine {
 public:
  // In the order of preference.
  static std::vector<std::string> names() { return {"buildah", "podman", "docker"}; }
  // The wanted one, or else the first that is installed and works. None is a NoEngine; one that cannot use the remotes
  // is an Error.
  static Engine find(std::optional<std::string> wanted, const Remotes& remotes = {});

  const std::string& name() const { return name_; }
  Kind kind() const { return kind_of(name_); }
  const Remotes& remotes() const { return remotes_; }
  // Whether it stores images with the vfs driver, and so copies the whole image for every step.
  bool lacks_layers() const { return lacks_layers_; }
  // Docker's old builder knows no RUN --mount.
  bool can_mount() const;

  Engine without_remotes() const { return {name_, lacks_layers_, {}}; }
  bool offers(Sandbox sandbox) const { return sandbox < Sandbox::chroot || !is_docker(); }

  // Returns the exit status. The image gets no name.
  int build(const BuildJob& job, Sandbox sandbox, const LineHandler& on_line) const;
  // Returns an id or a name as the engine takes it. With containerd's store, Docker takes the bare digits of an id for
  // a malformed name.
  std::string known_as(const std::string& image) const;

  bool has(const std::string& image) const;
  void tag(const std::string& id, const std::string& name) const;

  // Throws if save() would lack a tool.
  void require_saving(ImageFile::Format format) const;
  // `image` is an id or a name. The file's folder must be private: it takes temporary files.
  void save(const std::string& image, const ImageFile& file) const;
  // `folder` must be private: it takes temporary files.
  void push(const std::string& image, const util::Path& folder, const RegistryName& destination) const;
  // Docker writes a name into a docker-archive only if the image is saved by that name.
  bool saves_only_given_names(ImageFile::Format format) const {
    return is_docker() && format == ImageFile::Format::docker_archive;
  }

  // Commands for a person to type.
  std::string shell_hint(const std::string& image) const;
  std::string save_hint(const std::string& image, const std::string& archive) const;

 private:
  Engine(std::string name, bool lacks_layers, Remotes remotes)
      : name_(std::move(name)), lacks_layers_(lacks_layers), remotes_(std::move(remotes)) {}

  bool is_docker() const { return kind() == Kind::docker; }

  std::string name_;
  bool lacks_layers_;
  Remotes remotes_;
};

}  // namespace gfxstack::engine
