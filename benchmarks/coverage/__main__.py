"""Prints the tables of docs/coverage.md. Words after the command choose tables or rows."""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

from benchmarks.coverage.tables import lines

for line in lines(sys.argv[1:]):
    print(line, flush=True)
