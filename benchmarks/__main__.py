"""Runs one benchmark, away from the user's servers and data."""

import argparse
import os
import pkgutil
import platform
import tempfile
from importlib import import_module
from pathlib import Path

import psutil

from graphstar.parallel import CORES

FOLDER = Path(__file__).parent


def benchmark_names() -> list[str]:
    """The modules that define ``run``, found without importing their peers."""
    modules = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if not module.ispkg]
    return [name for name in modules if "\ndef run(" in (FOLDER / f"{name}.py").read_text("utf-8")]


def machine() -> str:
    """The processor, memory, system and Python that the figures belong to."""
    import cpuinfo

    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{cpuinfo.get_cpu_info()['brand_raw']}, {CORES} cores, {memory:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )


def main() -> None:
    names = benchmark_names()
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("name", nargs="?", choices=names, help="leave out to list the benchmarks")
    parser.add_argument("data", nargs="?", type=Path, help="the folder of corpora")
    options = parser.parse_args()
    if options.name is None:
        print(*names, sep="\n")
        return
    if options.data is None or not options.data.is_dir():
        parser.error("give the folder that holds the corpora, as NAME.jsonl.gz files")
    for variable in [variable for variable in os.environ if variable.startswith("NEO4J_")]:
        del os.environ[variable]
    print(machine(), end="\n\n", flush=True)
    with tempfile.TemporaryDirectory(prefix="graphstar-bench-") as home:
        os.environ["GRAPHSTAR_HOME"] = home
        from graphstar.store.local import LocalServer

        try:
            import_module(f"benchmarks.{options.name}").run(options.data)
        finally:
            LocalServer().stop()


if __name__ == "__main__":
    main()
