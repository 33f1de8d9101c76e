#pragma once

#include "domain/report/manual.hpp"

namespace gfxstack::selftest {

extern const report::ManualEntry kNoGpu;
extern const report::ManualEntry kFailedLaunch;
extern const report::ManualEntry kWrongData;
extern const report::ManualEntry kUnfinished;
extern const report::ManualEntry kFewerGpus;
extern const report::ManualEntry kBelowBaseline;
extern const report::ManualEntry kBelowPeers;
extern const report::ManualEntry kNoBaseline;
extern const report::ManualEntry kSilentNode;
extern const report::ManualEntry kDamagedLine;
extern const report::ManualEntry kEmptyLog;

// All of them.
report::Manual manual();

}  // namespace gfxstack::selftest
