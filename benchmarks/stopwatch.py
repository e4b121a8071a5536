"""Runs the command in its arguments, then prints a line with its seconds and peak bytes.

This is a small process of its own because Linux counts a parent's memory in its child's peak.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(seconds, peak if sys.platform == "darwin" else 1024 * peak)
    sys.exit(status)
