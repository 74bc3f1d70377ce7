"""Notation that is rewritten before it is parsed. Importing a module declares its idioms."""

from adcli.parser.idioms import code, filling, typeset
from adcli.parser.idioms.rewriting import rewrite_idioms

__all__ = ["code", "filling", "rewrite_idioms", "typeset"]
