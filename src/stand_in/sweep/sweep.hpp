#pragma once

// The sweep is a second preloaded library. It takes over a program before its main function, opens libraries in it, and
// has their own HIP load GPU code. Its arguments are those of the program:
//
//   PROGRAM --gfxstack-sweep=MODE TARGET [--preload PATH...] [--open PATH...] [--files PATH...]
//
//   load      only opens the libraries
//   kernels   then loads every kernel that TARGET has registered, a bundle at a time
//   files     then has the copy of HIP at TARGET load each of the files
//   runtime   then asks that copy for its GPUs, and has it do a little work
//
// It prints these steps:
//
//   loaded                            or: load-error TEXT
//   devices                     or: no-device ERROR
//   items COUNT                       how many bundles or files there are
//   begin ITEM
//   done ITEM LOADED FAILED ERROR KERNEL     how many of its kernels loaded and failed, and the first failure

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include "stand_in/preload/basics.hpp"

namespace gfxstack::stand_in {

inline constexpr std::string_view kSweepOption = "--gfxstack-sweep=";

// A line of the sweep starts with this byte, which sets it apart from what the libraries print.
inline constexpr char kStepMark = '\x01';

void report_step(std::initializer_list<std::string_view> fields);

Text<24> decimal(std::uint64_t number);

// The functions of one copy of HIP.
class Hip {
 public:
  // Finds them as the library or program with that handle would.
  explicit Hip(void* user) : user_(user) {}

  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(symbol(name));
    return function == nullptr ? kNoSuchFunction : function(arguments...);
  }

  std::string_view error_name(int error) const;

  // Returns whether HIP has a GPU, and reports it if it has none.
  bool start() const;

  void* symbol(const char* name) const;

 private:
  static constexpr int kNoSuchFunction = -1;

  void* user_;
};

// Takes the job's next item, which no other worker gets. It returns none at the end, and when this process has grown so
// large that a fresh one should go on.
std::optional<std::uint32_t> next_item(std::size_t count);

void sweep_kernels(const char* target);
void sweep_files(const Hip& hip, std::span<char* const> files);
void probe_runtime(const Hip& hip);

}  // namespace gfxstack::stand_in
