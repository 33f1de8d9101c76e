#include "commands/selftest/manual.hpp"

namespace gfxstack::selftest {

const report::ManualEntry kNoGpu{
    .id = "selftest-no-gpu",
    .summary = "the self-test found no GPU on a node",
    .why =
        "Nothing was tested there. The job was given no GPU, a *_VISIBLE_DEVICES variable or the container hides it, "
        "or the driver is down.",
    .remedy = "ask Slurm for the GPUs (--gpus-per-node); run `gfxstack gpus` where the self-test ran",
};

const report::ManualEntry kFailedLaunch{
    .id = "selftest-failed-launch",
    .summary = "a kernel of the self-test could not be launched, or did not run",
    .why =
        "Most often the program has no code for this GPU. A program that does not ask for the launch error sees only "
        "wrong data.",
    .remedy = "see which GPUs the program serves with `gfxstack check`, and build it for this one",
};

const report::ManualEntry kWrongData{
    .id = "selftest-wrong-data",
    .summary = "data that a GPU wrote or copied was corrupted",
    .why = "No call reported an error, so a real job on this node would compute with wrong numbers.",
    .remedy = "drain the node and read its kernel log; the copies that fail point to the GPU or link at fault",
};

const report::ManualEntry kUnfinished{
    .id = "selftest-unfinished",
    .summary = "the self-test crashed or hung on a node, or a call to the GPU runtime failed",
    .why = "The node's remaining tests did not run, and a real job is likely to stop in the same way.",
    .remedy = "read the node's kernel log, and look for other jobs on the GPU; if memory ran out, lower --size",
};

const report::ManualEntry kFewerGpus{
    .id = "selftest-fewer-gpus",
    .summary = "a node has fewer GPUs than the baseline or most nodes of its model",
    .why = "A GPU that has dropped off the bus fails no test: it is just not there.",
    .remedy = "run `gfxstack gpus` on the node; if it is meant to have fewer, give it a baseline from a run of its own",
};

const report::ManualEntry kBelowBaseline{
    .id = "selftest-below-baseline",
    .summary = "a node copies more slowly than the baseline, or has lost a direct path between GPUs",
    .why = "A link that runs with too few lanes, or a throttled GPU, slows down every node in the same job.",
    .remedy = "run it again on the idle node, then check its links and clocks; --tolerance sets the margin",
};

const report::ManualEntry kBelowPeers{
    .id = "selftest-below-peers",
    .summary = "a node copies more slowly than the median of similar nodes, or lacks a direct path that they have",
    .why = "Nodes with the same GPUs should be equally fast. It takes three of them to tell which one differs.",
    .remedy = "run it again on the idle node, then check its links and clocks; --tolerance sets the margin",
};

const report::ManualEntry kNoBaseline{
    .id = "selftest-no-baseline",
    .summary = "the baseline has no speeds for a node's GPUs and options",
    .why = "Speed depends on the GPUs and on --size, --rounds and --peers, so the node was not compared with it.",
    .remedy = "run with the baseline's options, or add these nodes to it with --write-baseline",
};

const report::ManualEntry kSilentNode{
    .id = "selftest-silent-node",
    .summary = "a node that was expected has no result",
    .why = "The most broken nodes report nothing: their task never started, or was killed before it could print.",
    .remedy =
        "look for the node in srun's errors and in `sinfo -R`; start one task on each node, with --kill-on-bad-exit=0",
};

const report::ManualEntry kDamagedLine{
    .id = "selftest-damaged-line",
    .summary = "a node's line is cut short or fails its checksum",
    .why =
        "The node's result is lost. srun forwards long lines in pieces, and without labels the pieces of different "
        "nodes can mix.",
    .remedy = "give srun --label, or a file for each node with --output=selftest-%N.jsonl",
};

const report::ManualEntry kEmptyLog{
    .id = "selftest-empty-log",
    .summary = "a file that was given holds no result",
    .why = "Its node may have failed before it could print, or the file may be in a form that cannot be read.",
    .remedy = "give the output as plain text in UTF-8, and leave out files that are not meant to hold results",
};

report::Manual manual() {
  return {kNoGpu,      kFailedLaunch, kWrongData,  kUnfinished,  kFewerGpus, kBelowBaseline,
          kBelowPeers, kNoBaseline,   kSilentNode, kDamagedLine, kEmptyLog};
}

}  // namespace gfxstack::selftest
