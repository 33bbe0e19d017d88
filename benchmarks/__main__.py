"""python -m benchmarks [latency] [page] [classroom] [memory] [visitor] [live] [agreement] [training] [--data DIR...]"""

import argparse
import os
import platform
from collections.abc import Callable, Iterator
from pathlib import Path

from . import classroom, latency, live, one_visitor, page, training

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run on an idle machine.")
parser.add_argument(
    "--data", nargs="+", type=Path, default=[], metavar="DIR", help="data sets, for `agreement` and `training`"
)
benchmarks: dict[str, Callable[[], Iterator[tuple[str, str]]]] = {
    "latency": latency.measure,
    "page": page.measure,
    "classroom": classroom.measure_burst,
    "memory": classroom.measure_memory,
    "visitor": one_visitor.measure,
    "live": live.measure,
    "agreement": lambda: live.measure_agreement(options.data),
    "training": lambda: training.measure(options.data),
}
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)} (default: all)")
options: argparse.Namespace = parser.parse_args()
if unknown := set(options.names) - set(benchmarks):
    parser.error(f"there is no benchmark named {unknown.pop()}")

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in options.names or benchmarks:
    print(f"\n{name}")
    for label, figure in benchmarks[name]():
        print(f"  {label:<62}{figure}", flush=True)
