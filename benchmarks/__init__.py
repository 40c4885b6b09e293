"""Times sclang beside its R peers. `python -m benchmarks [WORD ...]` runs the jobs so named."""
