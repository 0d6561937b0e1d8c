"""Every figure of speed, each beside its peer or limit: python -m benchmarks [PART...]."""

import sys
from importlib import import_module

PARTS = [
    "crawl_speed",
    "run_speed",
    "rerun_speed",
    "local_speed",
    "candidates_speed",
    "writing_speed",
    "judge_speed",
    "audit",
    "quota",
    "import_speed",
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {', '.join(unknown)}. Choose from: {' '.join(PARTS)}")
    for part in sys.argv[1:] or PARTS:
        module = import_module(f"benchmarks.{part}")
        print(f"\n{part}: {module.__doc__.splitlines()[0]}", flush=True)
        module.main()
