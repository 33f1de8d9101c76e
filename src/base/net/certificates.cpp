#include "base/net/certificates.hpp"

#include <set>

#include "base/util/error.hpp"

namespace gfxstack::net {

util::Path system_authorities(const char* built_in) {
  if (const auto file = util::environment_variable("SSL_CERT_FILE")) return *file;
  for (const char* file : {built_in, "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"})
    if (std::error_code ignored; file != nullptr && std::filesystem::is_regular_file(file, ignored)) return file;
  return {};
}

Certificates read_certificates(const std::vector<util::Path>& folders) {
  Certificates found;
  for (const util::Path& folder : folders) {
    std::error_code ignored;
    const std::filesystem::directory_iterator listing(folder, ignored);
    const std::set<util::Path> files(begin(listing), end(listing));
    for (const util::Path& file : files) {
      if (file.extension() == ".crt") found.authorities += util::read_file(file) + "\n";
      if (file.extension() != ".cert" || !found.client_certificate.empty()) continue;
      found.client_certificate = file;
      found.client_key = util::Path(file).replace_extension(".key");
      if (!files.contains(found.client_key))
        throw util::Error("the client certificate " + file.string() + " lacks its key, " + found.client_key.string(),
                          "a CA certificate must be named *.crt");
    }
  }
  return found;
}

}  // namespace gfxstack::net
