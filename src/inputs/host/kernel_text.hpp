#pragma once

// The text formats of sysfs and procfs. What is garbled gives nothing, never a guess.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace gfxstack::host {

// A decimal size or count. One of 2^60 or more is an underflow in the driver, so sums of a few cannot overflow.
std::optional<std::uint64_t> parse_quantity(std::string_view text);
// A decimal number without sign or leading zeros that fits an int.
std::optional<unsigned> parse_index(std::string_view text);
// "0x740f" or "740F".
std::optional<std::uint64_t> parse_hex(std::string_view text);
// In lower case, padded with zeros.
std::string to_hex(std::uint64_t value, std::size_t digits);

// Lines of "key value", as in KFD's `properties` and a cgroup's memory.stat.
class Properties {
 public:
  explicit Properties(std::string text) : text_(std::move(text)) {}

  std::optional<std::uint64_t> id(std::string_view key) const;  // all 64 bits
  std::optional<std::uint64_t> quantity(std::string_view key) const;
  std::optional<std::uint32_t> word(std::string_view key) const;

 private:
  std::string_view value(std::string_view key) const;

  std::string text_;
};

// A field of /proc/meminfo, in bytes.
std::optional<std::uint64_t> meminfo_bytes(std::string_view meminfo, std::string_view field);

// "0-2,8" is 0, 1, 2 and 8. Empty if it is garbled.
std::set<unsigned> parse_cpu_list(std::string_view text);

// 9, 0, 10 is gfx90a.
std::string processor_name(unsigned major, unsigned minor, unsigned stepping);

// The product that libdrm's amdgpu.ids gives for a PCI device and revision; empty if none.
std::string libdrm_product(std::string_view ids, unsigned device, unsigned revision);

// "20G", "1.5GiB" and "512M" count in powers of 1024, "20GB" in powers of 1000, and a bare number in bytes.
std::optional<std::uint64_t> parse_memory_size(std::string_view text);

}  // namespace gfxstack::host
