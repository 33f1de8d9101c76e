"""Run this in the container, on a GPU: a matrix product must agree with the CPU's, and Unsloth must import."""

import importlib
import sys

import torch


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("torch sees no GPU")
    left, right = torch.rand(256, 256), torch.rand(256, 256)
    torch.testing.assert_close((left.cuda() @ right.cuda()).cpu(), left @ right, rtol=1e-3, atol=1e-3)
    unsloth = importlib.import_module("unsloth")
    print(f"Unsloth {unsloth.__version__} and torch {torch.__version__} work on {torch.cuda.get_device_name()}")


if __name__ == "__main__":
    main()
