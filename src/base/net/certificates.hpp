#pragma once

#include <string>
#include <vector>

#include "base/util/file.hpp"

namespace gfxstack::net {

// What folders in the layout of Docker's certs.d hold.
struct Certificates {
  std::string authorities;  // PEM
  util::Path client_certificate;
  util::Path client_key;
};

// SSL_CERT_FILE, else libcurl's own file, else where some distribution keeps its authorities: a bundled libcurl was
// built for none of them. Empty if there is none.
util::Path system_authorities(const char* built_in);

// A folder that is absent or closed to us holds nothing. Of several client certificates the first is taken.
Certificates read_certificates(const std::vector<util::Path>& folders);

}  // namespace gfxstack::net
