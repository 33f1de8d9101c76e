// gfxstack's self-test: launches a kernel on each GPU, then verifies and times copies.
//
//   hipcc -std=c++17 -O2 --offload-arch=gfx942 selftest.hip -lpthread -o gfxstack-selftest
//   nvcc -std=c++17 -O2 -arch=all-major -x cu selftest.hip -lpthread -o gfxstack-selftest

#include <algorithm>
#include <chrono>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "gpu_runtime.hpp"
#include "options.hpp"
#include "pattern.hpp"
#include "record.hpp"

namespace payload {

// The widest load and store.
struct alignas(16) Chunk {
  Word low;
  Word high;
};

__global__ void write_pattern(Word* buffer, std::size_t begin, std::size_t end, Word seed) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = begin + std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < end; i += stride)
    buffer[i] = pattern_word(seed, i);
}

__global__ void copy_chunks(Chunk* to, const Chunk* from, std::size_t count) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) to[i] = from[i];
}

constexpr unsigned kThreads = 256;
constexpr int kHost = -1;
constexpr int kMostGpusForAllPairs = 16;

inline unsigned blocks_for(std::size_t items) {
  return static_cast<unsigned>(std::min<std::size_t>((items + kThreads - 1) / kThreads, 16384));
}

// Ends one test.
struct Failure {
  std::string kind;
  std::string message;
};

inline std::string text_of(GPU(Error_t) status) {
  const std::string name = GPU(GetErrorName)(status);
  const std::string text = GPU(GetErrorString)(status);
  return text == name ? name : name + " (" + text + ")";
}

inline void require(GPU(Error_t) status, const std::string& doing, const char* kind = "call") {
  if (status == GPU(Success)) return;
  // Or the next launch would be blamed for it.
  static_cast<void>(GPU(GetLastError)());
  throw Failure{kind, doing + " failed with " + text_of(status)};
}

inline void select_gpu(int gpu) { require(GPU(SetDevice)(gpu), "selecting gpu" + std::to_string(gpu)); }
inline void require_launch() { require(GPU(GetLastError)(), "launching a kernel", "launch"); }

struct Buffer {
  int place = kHost;       // or a GPU's index
  Word* memory = nullptr;  // from its first margin
  Word* mapped = nullptr;  // the same, as a kernel sees it

  std::string name() const { return place == kHost ? "host" : "gpu" + std::to_string(place); }
};

struct Device {
  Buffer source;
  Buffer destination;
  Buffer pinned;  // one for each GPU, since HIP puts it on the NUMA node of the current one
  GPU(Event_t) begin {};
  GPU(Event_t) end {};
  bool is_ready = false;
  bool runs_kernels = false;
};

enum class Method { dma, kernel };

struct Copy {
  const Buffer& from;
  const Buffer& to;
  int gpu;  // that does the work
  Method method;

  bool is_between_gpus() const { return from.place != kHost && to.place != kHost && from.place != to.place; }
  std::string name() const { return from.name() + "-to-" + to.name() + (method == Method::dma ? "/dma" : "/kernel"); }
};

class Tester {
 public:
  Tester(const Options& options, Record& record)
      : options_(options),
        record_(record),
        words_(options.size / sizeof(Word)),
        bytes_with_margins_(options.size + 2 * kMarginBytes),
        // What an earlier run left in memory must not pass for this one's.
        seed_(static_cast<Word>(std::chrono::system_clock::now().time_since_epoch().count())) {}

  void run() {
    if (!attempt("start", [&] { devices_.resize(static_cast<std::size_t>(count_gpus())); })) return;
    const int count = static_cast<int>(devices_.size());
    const std::string peers = !options_.peers.empty() ? options_.peers : count > kMostGpusForAllPairs ? "ring" : "all";
    record_.set_peers(peers);
    for (int gpu = 0; gpu < count; ++gpu) {
      Device& each = device(gpu);
      const std::string name = "gpu" + std::to_string(gpu);
      each.is_ready = attempt(name + "/setup", [&] { set_up(gpu); });
      each.runs_kernels = each.is_ready && attempt(name + "/launch", [&] { test_launch(gpu); });
      if (!each.is_ready) continue;
      test_copies(each.pinned, each.destination, gpu);
      test_copies(each.source, each.pinned, gpu);
      test_copies(each.source, each.destination, gpu);
    }
    for (int from = 0; from < count; ++from) {
      for (int to = 0; to < count; ++to) {
        const bool is_wanted = peers == "all" || (peers == "ring" && to == (from + 1) % count);
        if (is_wanted && from != to && device(from).is_ready && device(to).is_ready)
          test_copies(device(from).source, device(to).destination, from);
      }
    }
  }

 private:
  Device& device(int gpu) { return devices_[static_cast<std::size_t>(gpu)]; }
  Pattern new_pattern() { return Pattern(seed_ = pattern_word(seed_, 1), words_); }

  template <class Test>
  bool attempt(const std::string& name, Test test) {
    record_.start(name);
    try {
      test();
      return true;
    } catch (const Failure& failure) {
      record_.add_failure(failure.kind, failure.message);
    } catch (const std::bad_alloc&) {
      record_.add_failure("call", "the host has too little memory for this --size");
    }
    return false;
  }

  static int count_gpus() {
    int count = 0;
    const GPU(Error_t) status = GPU(GetDeviceCount)(&count);
    if (status == GPU(Success) && count > 0) return count;
    throw Failure{"no-gpu", "there is no GPU, so nothing was tested: " + std::string(kRuntime) +
                                (status == GPU(Success) ? " lists none" : " says " + text_of(status))};
  }

  Word* allocate_on_gpu() const {
    void* memory = nullptr;
    require(GPU(Malloc)(&memory, bytes_with_margins_), "allocating GPU memory");
    return static_cast<Word*>(memory);
  }

  void set_up(int gpu) {
    Properties properties{};
    char pci[32] = {};
    const GPU(Error_t) status = GPU(GetDeviceProperties)(&properties, gpu);
    // Some virtual GPUs have no address.
    if (GPU(DeviceGetPCIBusId)(pci, sizeof pci - 1, gpu) != GPU(Success)) static_cast<void>(GPU(GetLastError)());
    record_.add_gpu(properties.name, status == GPU(Success) ? target_of(properties) : "", pci);
    require(status, "reading the GPU's properties");

    select_gpu(gpu);
    Device& each = device(gpu);
    for (Buffer* buffer : {&each.source, &each.destination}) {
      Word* memory = allocate_on_gpu();
      *buffer = {gpu, memory, memory};
    }
    void* pinned = nullptr;
    void* mapped = nullptr;
    require(allocate_pinned(&pinned, bytes_with_margins_), "allocating pinned memory");
    require(GPU(HostGetDevicePointer)(&mapped, pinned, 0), "mapping pinned memory");
    each.pinned = {kHost, static_cast<Word*>(pinned), static_cast<Word*>(mapped)};
    for (GPU(Event_t) * event : {&each.begin, &each.end}) require(GPU(EventCreate)(event), "creating an event");
    staging_.resize(bytes_with_margins_ / sizeof(Word));
  }

  void fill(const Buffer& buffer, const Pattern& pattern, Word stage) {
    if (buffer.place == kHost) return pattern.fill(buffer.memory, stage);
    pattern.fill(staging_.data(), stage);
    select_gpu(buffer.place);
    require(GPU(Memcpy)(buffer.memory, staging_.data(), bytes_with_margins_, GPU(MemcpyHostToDevice)),
            "filling a buffer");
    // From pageable memory, the call can return before the bytes have arrived.
    require(GPU(DeviceSynchronize)(), "filling a buffer");
  }

  // The CPU compares, so that no GPU vouches for itself.
  std::string fault_in(const Buffer& buffer, const Pattern& pattern, Word stage) {
    if (buffer.place == kHost) return pattern.fault_in(buffer.memory, stage);
    // It still holds the right answer, from filling the source.
    std::memset(staging_.data(), 0, bytes_with_margins_);
    select_gpu(buffer.place);
    require(GPU(Memcpy)(staging_.data(), buffer.memory, bytes_with_margins_, GPU(MemcpyDeviceToHost)),
            "reading a buffer back");
    return pattern.fault_in(staging_.data(), stage);
  }

  void test_launch(int gpu) {
    const Buffer& buffer = device(gpu).destination;
    const Pattern pattern = new_pattern();
    fill(buffer, pattern, kUnwritten);
    GPU_LAUNCH(write_pattern, blocks_for(words_), kThreads, buffer.mapped, kMarginWords, kMarginWords + words_,
               pattern.seed());
    require_launch();
    require(GPU(DeviceSynchronize)(), "running a kernel", "launch");
    const std::string fault = fault_in(buffer, pattern, kFirstRound);
    if (fault.empty()) return;
    if (pattern.fault_in(staging_.data(), kUnwritten).empty())
      throw Failure{"launch", "a kernel did not run, though its launch reported no error"};
    throw Failure{"data", fault};
  }

  void test_copies(const Buffer& from, const Buffer& to, int gpu) {
    const Copy by_dma{from, to, gpu, Method::dma};
    const Copy by_kernel{from, to, gpu, Method::kernel};
    // Where two GPUs have no direct path, DMA goes through the host and a kernel cannot go at all.
    bool has_path = !by_dma.is_between_gpus();
    if (!has_path) attempt(from.name() + "-to-" + to.name() + "/setup", [&] { has_path = connect(gpu, to.place); });
    record_copy(by_dma, true);
    record_copy(by_kernel, has_path && device(gpu).runs_kernels);
  }

  static bool connect(int gpu, int peer) {
    int is_possible = 0;
    select_gpu(gpu);
    require(GPU(DeviceCanAccessPeer)(&is_possible, gpu, peer), "asking for peer access");
    if (is_possible != 0) require(GPU(DeviceEnablePeerAccess)(peer, 0), "enabling peer access");
    return is_possible != 0;
  }

  void record_copy(const Copy& copy, bool is_possible) {
    std::uint64_t rate = 0;
    attempt(copy.name(), [&] { rate = is_possible ? test_copy(copy) : 0; });
    record_.add_rate(rate);
  }

  // The first round also warms up. The timed ones bring other data, which shows a destination that keeps the old.
  std::uint64_t test_copy(const Copy& copy) {
    const Pattern pattern = new_pattern();
    fill(copy.to, pattern, kUnwritten);
    verified_seconds(copy, pattern, kFirstRound, 1);
    const double seconds = verified_seconds(copy, pattern, kLaterRounds, options_.rounds);
    const double bytes = static_cast<double>(options_.size) * static_cast<double>(options_.rounds);
    return seconds > 0 ? static_cast<std::uint64_t>(bytes / seconds) : 0;
  }

  double verified_seconds(const Copy& copy, const Pattern& pattern, Word stage, std::uint64_t rounds) {
    fill(copy.from, pattern, stage);
    select_gpu(copy.gpu);
    const Device& worker = device(copy.gpu);
    require(GPU(EventRecord)(worker.begin, nullptr), "recording an event");
    for (std::uint64_t round = 0; round < rounds; ++round) enqueue(copy);
    require(GPU(EventRecord)(worker.end, nullptr), "recording an event");
    require(GPU(DeviceSynchronize)(), "waiting for the copies");
    float milliseconds = 0;
    require(GPU(EventElapsedTime)(&milliseconds, worker.begin, worker.end), "reading the time");
    const std::string fault = fault_in(copy.to, pattern, stage);
    if (!fault.empty()) throw Failure{"data", fault};
    return static_cast<double>(milliseconds) / 1000;
  }

  void enqueue(const Copy& copy) const {
    if (copy.method == Method::kernel) {
      const std::size_t chunks = options_.size / sizeof(Chunk);
      GPU_LAUNCH(copy_chunks, blocks_for(chunks), kThreads, reinterpret_cast<Chunk*>(copy.to.mapped + kMarginWords),
                 reinterpret_cast<const Chunk*>(copy.from.mapped + kMarginWords), chunks);
      return require_launch();
    }
    Word* to = copy.to.memory + kMarginWords;
    const Word* from = copy.from.memory + kMarginWords;
    if (copy.is_between_gpus())
      return require(GPU(MemcpyPeerAsync)(to, copy.to.place, from, copy.from.place, options_.size, nullptr), "copying");
    const GPU(MemcpyKind) direction = copy.from.place == kHost ? GPU(MemcpyHostToDevice)
                                      : copy.to.place == kHost ? GPU(MemcpyDeviceToHost)
                                                               : GPU(MemcpyDeviceToDevice);
    require(GPU(MemcpyAsync)(to, from, options_.size, direction, nullptr), "copying");
  }

  const Options& options_;
  Record& record_;
  std::size_t words_;
  std::size_t bytes_with_margins_;
  Word seed_;
  std::vector<Device> devices_;
  std::vector<Word> staging_;
};

}  // namespace payload

int main(int count, char** words) {
  using namespace payload;
  Options options;
  try {
    options = read_options(count, words);
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "gfxstack-selftest: %s\n", plain(error.what()).c_str());
    return 2;
  }
  if (options.wants_help) return std::fputs(kUsage, stdout) < 0 ? 2 : 0;
  Record record(options, kRuntime);
  Tester(options, record).run();
  record.finish();
}
