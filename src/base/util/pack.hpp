#pragma once

// A compact private encoding for caches. A struct takes part by listing its members in `static auto fields(auto&)`.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/util/cursor.hpp"

namespace gfxstack::util {

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

class Packer {
 public:
  std::string take() { return std::move(bytes_); }

  template <Scalar T>
  void put(T value) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7U) bytes_ += static_cast<char>(rest | 0x80U);
    bytes_ += static_cast<char>(rest);
  }

  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }

  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }

  void put(const std::map<std::string, std::string>& items) {
    put(items.size());
    for (const auto& [key, value] : items) {
      put(key);
      put(value);
    }
  }

  template <class T>
  void put(const T& value)
    requires std::is_class_v<T>
  {
    if constexpr (requires { *value; }) {
      put(static_cast<bool>(value));
      if (value) put(*value);
    } else {
      std::apply([this](const auto&... members) { (this->put(members), ...); }, T::fields(value));
    }
  }

 private:
  std::string bytes_;
};

// Input that was not written by a Packer gives a FormatError or nonsense, so the caller checksums it.
class Unpacker {
 public:
  explicit Unpacker(Bytes bytes) : cursor_(bytes, "a cache entry") {}

  template <Scalar T>
  void get(T& value) {
    value = static_cast<T>(number());
  }

  void get(std::string& text) { text = cursor_.take(number()); }

  template <class T>
  void get(std::vector<T>& items) {
    const std::uint64_t count = number();
    if (count > cursor_.rest().size()) throw FormatError("a cache entry is cut short");
    items.resize(count);
    for (T& item : items) get(item);
  }

  void get(std::map<std::string, std::string>& items) {
    for (std::uint64_t left = number(); left > 0; --left) {
      std::string key;
      get(key);
      get(items[key]);
    }
  }

  template <class T>
  void get(std::optional<T>& maybe) {
    if (number() != 0) get(maybe.emplace());
  }

  template <class T>
  void get(std::unique_ptr<T>& maybe) {
    if (number() != 0) get(*(maybe = std::make_unique<T>()));
  }

  template <class T>
  void get(T& value)
    requires requires { T::fields(value); }
  {
    std::apply([this](auto&... members) { (this->get(members), ...); }, T::fields(value));
  }

 private:
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint8_t byte = cursor_.u8();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  Cursor cursor_;
};

}  // namespace gfxstack::util
