#pragma once

// How this machine reaches indexes and repositories: its logins, mirrors and certificates. They are handed to tools
// in private files and variables, and to a build as secrets, so that none is written into a lock or an image.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/net/download.hpp"
#include "base/util/output_file.hpp"
#include "base/util/process.hpp"
#include "commands/lock/netrc.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::lock {

class Access {
 public:
  // A login whose variable is not set is an Error.
  Access(const spec::Spec& spec, net::Settings settings);

  // The general index that the environment names for pip or uv, or nothing.
  const std::string& index_mirror() const { return index_mirror_; }

  // The private indexes, and the lists of files on a server, that the environment names for pip or uv.
  const std::vector<std::string>& extra_indexes() const { return extra_indexes_; }
  const std::vector<std::string>& find_links() const { return find_links_; }
  // Returns all of these, and conda's mirror.
  std::vector<std::string> mirrors() const;

  net::Download download(const std::string& address, std::vector<std::string> headers = {});
  // Of the whole resource, in hexadecimal. It is also written to `copy`, if that is not empty.
  std::string sha256_of(const std::string& address, const util::Path& copy = {});

  // Runs uv, git or micromamba with the logins, and without the variables that would change what they resolve.
  // Passwords are blanked in what it prints.
  util::Completed run(std::vector<std::string> argv, std::map<std::string, std::string> environment = {}) const;

  // Returns files by the ids under which a Containerfile mounts them. Only the credentials for `origins` and for this
  // machine's mirrors are among them. Each of `variables` becomes a secret of its name, and must be set.
  std::map<std::string, util::Path> secrets_for(std::vector<std::string> origins,
                                                const std::vector<std::string>& variables) const;

 private:
  std::string authorization_for(const std::string& host) const;
  util::Path write_netrc(const std::string& name, const std::vector<Credential>& credentials) const;

  std::string index_mirror_;
  std::vector<std::string> extra_indexes_;
  std::vector<std::string> find_links_;
  std::vector<std::string> origins_;  // of the spec's logins
  std::vector<Credential> credentials_;
  util::ScratchFolder scratch_;
  net::Client client_;
};

}  // namespace gfxstack::lock
