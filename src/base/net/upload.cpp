#include "base/net/upload.hpp"

namespace gfxstack::net {

std::string upload(Client& client, const Request& request, const Upload& what) {
  Retries retries(client);
  for (int renewals = 0;;) {
    Authorizer* authorizer = request.authorizer;
    const std::string authorization = authorizer != nullptr ? authorizer->authorization() : request.authorization;
    std::vector<std::string> headers = request.headers;
    if (!authorization.empty()) headers.push_back("Authorization: " + authorization);
    const std::unique_ptr<util::Producer> body = what.open_body ? what.open_body() : nullptr;
    std::unique_ptr<Response> response;
    try {
      response = client.send(request.url, headers, Sending{what.method, body.get(), what.size});
    } catch (const ConnectionError& error) {
      retries.pause_or_throw(error);
      continue;
    }
    const long status = response->status();
    std::string answer = start_of_body(*response);
    // To HEAD, a redirect says that the thing exists.
    if (status < 300 || (status < 400 && what.method == "HEAD"))
      return what.wanted_header == "location" && !response->header("location").empty()
                 ? response->redirect()
                 : response->header(what.wanted_header);
    if (status == 401 && authorizer != nullptr && renewals++ < kMostRenewals &&
        authorizer->renew(authorization, response->header("www-authenticate")))
      continue;
    if (!may_pass(status) || !retries.pause(response->retry_after()))
      throw StatusError(request.url, status, std::move(answer));
    renewals = 0;
  }
}

}  // namespace gfxstack::net
