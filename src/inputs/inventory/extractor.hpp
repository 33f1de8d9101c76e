#pragma once

#include <memory>
#include <string_view>

#include "inputs/inventory/facts.hpp"

namespace gfxstack::inventory {

// Turns one kind of metadata file into facts. It is chosen by base name and magic, never by folder: a later layer can
// change what a folder is. Each is a file in extractors/ and a row in extractor.cpp.
struct Extractor {
  bool (*wants)(std::string_view name, util::Bytes head);
  // A FormatError means that the file only looked like this kind.
  void (*extract)(std::string_view name, const util::Content& content, Facts& facts);
  bool keeps_empty_facts = true;  // false for a common kind of file, of which few yield a setting
};

// Null if the file holds nothing of interest. Throws binary::BytesNotKept if it must be read again.
std::unique_ptr<Facts> extract_facts(std::string_view name, const util::Content& content,
                                     const binary::ReadOptions& options);

inline constexpr std::uint64_t kLargestText = 64 * util::kMiB;

// A metadata file is beyond a limit. Unlike a file that only looked like metadata, it is reported as unreadable.
class TooLarge : public util::Error {
 public:
  using Error::Error;
};

// Returns all of a metadata file. Throws TooLarge if it is larger than kLargestText.
std::string read_text(const util::Content& content);

}  // namespace gfxstack::inventory
