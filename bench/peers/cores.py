"""Threads for work that releases the interpreter's lock, as NumPy, scipy, pandas and ONNX Runtime do."""

import os
from concurrent.futures import ThreadPoolExecutor

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
on_all_cores = ThreadPoolExecutor(CORES).map
