"""Coverage of the default intervals and size of the default tests: python -m benchmarks.coverage"""
