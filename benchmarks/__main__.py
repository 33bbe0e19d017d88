"""python -m benchmarks [NAME...] [--data DIR...] [--against DIR]"""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

# Each one's module and function. A module is imported only to be run, since `gpu` must work without Gradio.
BENCHMARKS = {
    "latency": ("latency", "measure"),
    "page": ("page", "measure"),
    "classroom": ("classroom", "measure_burst"),
    "memory": ("classroom", "measure_memory"),
    "visitor": ("one_visitor", "measure"),
    "live": ("live", "measure"),
    "agreement": ("live", "measure_agreement"),
    "training": ("training", "measure"),
    "fine-tuning": ("fine_tuning", "measure"),
    "held-out": ("held_out", "measure"),
    "gpu": ("gpu", "measure"),
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run on an idle machine.")
parser.add_argument(
    "--data", nargs="+", type=Path, default=[], metavar="DIR", help="data sets, for those that need them"
)
parser.add_argument("--against", type=Path, metavar="DIR", help="another checkout, as the baseline of `training`")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
options = parser.parse_args()
if unknown := set(options.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark named {unknown.pop()}")
arguments = {name: [options.data] for name in ("agreement", "fine-tuning", "held-out")}
arguments["training"] = [options.data, options.against]

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in options.names or BENCHMARKS:
    print(f"\n{name}")
    if name in arguments and not options.data:
        print("  not run: name data sets with --data")
        continue
    module, function = BENCHMARKS[name]
    measure = getattr(import_module(f"benchmarks.{module}"), function)
    for label, figure in measure(*arguments.get(name, [])):
        print(f"  {label:<62}{figure}", flush=True)
