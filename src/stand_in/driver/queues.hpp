#pragma once

// The queues of AQL packets (HSA Platform System Architecture Specification, 2.9). One thread polls them all, since a
// doorbell is plain memory here. It honours barriers, records each launch, and completes it without running it.

#include <cstdint>
#include "stand_in/driver/kernel_abi.hpp"

namespace gfxstack::stand_in {

// Both need the driver's lock. The first returns whether it could.
bool create_queue(kfd::CreateQueue& request);
void destroy_queue(u32 id);

// Has the queues looked at now, and not only at the next poll.
void wake_queues();

// Wakes every thread that waits for an event. The run time then looks at its signals again.
void raise_events();

// Returns when a signal may have changed since this thread last asked, or after that time.
void wait_for_events(u32 most_milliseconds);

void forget_queues();

}  // namespace gfxstack::stand_in
