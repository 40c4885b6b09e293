import os

from hypothesis import settings

# As the command does: the matrices are small, and parallel tests would fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
