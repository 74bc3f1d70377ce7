"""adcli beside its peers. Run `python -m benchmarks` after `pip install ".[peers]"`."""
