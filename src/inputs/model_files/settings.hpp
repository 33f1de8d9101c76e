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

 private:
  std::vector<const util::Value*> tables_;
  std::string prefix_;
};

// What an architecture that data/architectures.toml lacks is refused with.
util::Error not_understood(const std::string& type);

// Makes all layers slide but each `full_every`th.
void alternate_windows(Shape& shape, Count full_every);

}  // namespace gfxstack::model_files
