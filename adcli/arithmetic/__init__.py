"""The kinds of number that a graph can be run on. Heavy libraries load with their own module."""

from adcli.arithmetic.base import Arithmetic, evaluate

__all__ = ["Arithmetic", "evaluate"]
