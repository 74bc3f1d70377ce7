"""Automatic differentiation: the chain rule, applied along a graph in either direction."""

from adcli.autodiff.sweeps import Partials, forward_sweep, local_partials, reverse_sweep

__all__ = ["Partials", "forward_sweep", "local_partials", "reverse_sweep"]
