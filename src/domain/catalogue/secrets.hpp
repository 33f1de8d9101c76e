#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/mask.hpp"
#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// Recognises secrets by what data/secrets.toml says of them.
class Secrets {
 public:
  explicit Secrets(const data::DataFiles& data);

  // Returns whether a variable's value must stay off command lines, because of its name or of what it holds.
  bool is_secret(std::string_view name, std::string_view value) const;
  // Returns whether a build argument's value may be shown.
  bool is_public_argument(std::string_view name) const;
  // Returns whether a file is plainly a secret, by its path and its first bytes.
  bool is_secret_file(std::string_view path, std::string_view head) const;

  // Returns the secrets in a text such as a shell command: logins in addresses, tokens of known forms, and the values
  // of variables, options and headers whose names say that they are secret.
  std::vector<util::TextRange> find_in(std::string_view text) const;
  std::string mask(std::string_view text) const { return util::masked(text, find_in(text)); }

 private:
  bool is_secret_name(std::string_view name) const;
  bool is_token(std::string_view word) const;

  std::vector<std::string> names_;
  std::vector<std::string> token_prefixes_;
  std::vector<std::string> public_arguments_;
  std::vector<std::string> files_;
  std::vector<std::string> template_files_;
};

// Hides the values of build arguments, which engines and `lint` paste into the commands that use them.
class ArgumentMask {
 public:
  // The secrets must outlive this object.
  explicit ArgumentMask(const Secrets& secrets) : secrets_(secrets) {}

  void add(std::string_view name, std::string_view value);
  // Returns the text with ${NAME} in place of each argument's value, and with every other secret masked.
  std::string apply(std::string_view text) const;

 private:
  const Secrets& secrets_;
  std::map<std::string, std::string, std::greater<>> names_by_value_;  // a value comes before those that start it
};

}  // namespace gfxstack::catalogue
