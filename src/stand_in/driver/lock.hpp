#pragma once

#include <pthread.h>

namespace gfxstack::stand_in {

// Holds the one lock over the driver's allocations and queues, for as long as it lives.
class DriverLock {
 public:
  DriverLock() { pthread_mutex_lock(&mutex); }
  ~DriverLock() { pthread_mutex_unlock(&mutex); }
  DriverLock(const DriverLock&) = delete;
  DriverLock& operator=(const DriverLock&) = delete;

  // The thread that held the lock does not exist in a forked child.
  static void reset() { mutex = PTHREAD_MUTEX_INITIALIZER; }

 private:
  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace gfxstack::stand_in
