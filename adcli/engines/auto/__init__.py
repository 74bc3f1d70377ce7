"""The default engine: the ordinary sweeps, in balls, at rising precision until every digit is true.

Two precisions that agree would prove nothing: `(x + 1e200) - 1e200` is 0 at most of them. A ball
contains the true value, so a narrow one is a proof.
"""

from adcli.engines.auto.engine import Auto

__all__ = ["Auto"]
