"""Timing every interface beside a baseline. Run `python -m benchmarks` on an idle machine."""
