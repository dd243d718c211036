"""Times the jobs of one module for bench/processes.ts: a line of JSON in, a line out.

A job is a function that sets up, and returns a function that does some work and gives how many units that was.
"""

import importlib
import json
import os
import sys
import time
import warnings

LIBRARIES = ["numpy", "scipy", "pandas", "pyarrow", "torch", "onnxruntime", "xgboost", "aeon", "numba"]
WARM_UP_SECONDS = 0.3


def seconds_a_unit(run, seconds):
    started, units = time.perf_counter(), 0
    while not units or time.perf_counter() - started < seconds:
        units += run()
    return (time.perf_counter() - started) / units


def answer(request):
    if "handle" in request:
        return {"seconds": seconds_a_unit(runs[request["handle"]], request["seconds"])}
    run = getattr(jobs, request["job"])(**request["options"])
    run()  # This call may compile, so it warms nothing.
    seconds_a_unit(run, WARM_UP_SECONDS)
    runs.append(run)
    versions = [f"{name} {sys.modules[name].__version__}" for name in LIBRARIES if name in sys.modules]
    return {"handle": len(runs) - 1, "versions": versions}


# What a library prints must not pass for an answer.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
warnings.simplefilter("ignore")
jobs = importlib.import_module(sys.argv[1])
runs = []
for line in sys.stdin:
    try:
        reply = answer(json.loads(line))
    except Exception as error:
        reply = {"error": f"{type(error).__name__}: {error}".splitlines()[0]}
    print(json.dumps(reply), file=answers, flush=True)
