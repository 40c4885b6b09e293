"""The functions that the rules in `stdlib/` name, as `module.function`.

Each turns a spec's values and bound data into a call of an estimator, and labels what comes back.
"""
