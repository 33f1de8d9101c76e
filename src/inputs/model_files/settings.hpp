#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/error.hpp"
#include "base/util/value.hpp"
#include "inputs/model_files/shape.hpp"

namespace gfxstack::model_files {

// Far beyond any model, and small enough that no count of parameters overflows.
inline constexpr Count kMostLayers = 1024;
inline constexpr Count kMostHeads = 1024;
inline constexpr Count kMostExperts = 4096;
inline constexpr Count kLargestHead = 4096;
inline constexpr Count kLargestFactor = 1024;
inline constexpr Count kLargestHidden = 1U << 17U;
inline constexpr Count kLargestWidth = 1U << 20U;
inline constexpr Count kLargestVocabulary = 1U << 24U;
inline constexpr Count kLongestContext = 1U << 30U;

// A model's numbers, checked as they are read. The first table that has a key gives its value, even if that is null.
class Settings {
 public:
  // A key's usual name, then others.
  using Names = std::initializer_list<std::string_view>;

  // The tables must outlive it. `prefix` stands before each of their keys.
  explicit Settings(std::vector<const util::Value*> tables, std::string prefix = {})
      : tables_(std::move(tables)), prefix_(std::move(prefix)) {}

  const util::Value& operator[](Names names) const;
  bool flag(std::string_view name) const;
  // `otherwise` stands for null and zero.
  Count number(Names names, Count most, Count otherwise = 0) const;
  Count required(Names names, Count most) const;
  // Reads a key that has either one number for all layers or a list with one for each. Zero stays zero.
  Count number_of_layer(std::string_view name, std::size_t layer, Count most, Count otherwise = 0) const;
  // Returns a copy that looks into `table` first. The table must outlive it.
  Settings under(const util::Value& table) const;

 private:
  Count checked(const util::Value& value, std::string_view name, Count most) const;

  std::vector<const util::Value*> tables_;
  std::string prefix_;
};

// Returns the value at a path such as "vision_config.depth", or null.
const util::Value& value_at(const util::Value& table, std::string_view path);

// Returns the items of a list as text, or the letters of a text.
std::vector<std::string> words_in(const util::Value& list);

// Thrown for an architecture, or a kind of layer, that data/architectures.toml does not describe.
class NotUnderstood : public util::Error {
 public:
  explicit NotUnderstood(const std::string& type);
};

}  // namespace gfxstack::model_files
