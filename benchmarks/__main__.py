"""python -m benchmarks [latency] [page] [classroom] [memory] [visitor] [training --data DIR...]"""

import argparse
import os
import platform
from pathlib import Path

from . import classroom, latency, one_visitor, page, training

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run on an idle machine.")
parser.add_argument("names", nargs="*", metavar="NAME", help="latency, page, classroom, memory, visitor or training")
parser.add_argument("--data", nargs="+", type=Path, default=[], metavar="DIR", help="data sets, for `training`")
options = parser.parse_args()
benchmarks = {
    "latency": latency.measure,
    "page": page.measure,
    "classroom": classroom.measure_burst,
    "memory": classroom.measure_memory,
    "visitor": one_visitor.measure,
    "training": lambda: training.measure(options.data),
}
if unknown := set(options.names) - set(benchmarks):
    parser.error(f"there is no benchmark named {unknown.pop()}")

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in options.names or benchmarks:
    print(f"\n{name}")
    for label, figure in benchmarks[name]():
        print(f"  {label:<62}{figure}", flush=True)
