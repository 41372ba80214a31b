"""Timings, run by `make timings` and `make bench`. The figures are in docs/."""
