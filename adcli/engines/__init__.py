"""The methods of differentiation, behind one protocol."""

from adcli.engines.protocol import Cost, Engine, Problem, Result, Settings

__all__ = ["Cost", "Engine", "Problem", "Result", "Settings"]
