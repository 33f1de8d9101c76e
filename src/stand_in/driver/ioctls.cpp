#include "stand_in/driver/ioctls.hpp"

#include <cerrno>
#include "stand_in/driver/lock.hpp"
#include "stand_in/driver/process.hpp"
#include "stand_in/driver/queues.hpp"
#include "stand_in/driver/tree.hpp"
#include "stand_in/preload/ledger_access.hpp"

namespace gfxstack::stand_in {

int answer_ioctl(std::uint32_t device, std::uint32_t number, void* arguments) {
  int error = 0;
  if (ledger() == nullptr) {
    error = ENODEV;
  } else if (device == test::kKfdSize && number == kfd::wait_events) {
    // It never says that an event has come. The run time then looks at the signal itself, and waits again if it must.
    auto& request = *static_cast<kfd::WaitEvents*>(arguments);
    wait_for_events(request.timeout);
    request.wait_result = kfd::kWaitTimedOut;
  } else {
    if (device == test::kKfdSize) start_watching();
    const DriverLock lock;
    error = device == test::kKfdSize ? answer_kfd(number, arguments)
                                     : answer_drm(device % test::kFirstRenderMinor, number, arguments);
  }
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

int make_dmabuf(std::uint64_t size, std::uint32_t gpu) {
  const long file = syscall(SYS_memfd_create, "dmabuf", 1);
  syscall(SYS_ftruncate, file, size);
  syscall(SYS_pwrite64, file, &gpu, sizeof gpu, 0);
  return static_cast<int>(file);
}

int refuse_ioctl(const char* device, std::uint32_t number) {
  Text<64> text;
  count_note(NoteKind::unsupported, {(text << "the ioctl " << number << " of " << device).view()});
  return EINVAL;
}

}  // namespace gfxstack::stand_in
