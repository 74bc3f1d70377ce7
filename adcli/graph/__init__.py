"""The computation graph, and the primitives that it is made of."""

from adcli.graph.builder import Builder
from adcli.graph.primitives import PRIMITIVES, Primitive
from adcli.graph.tape import Graph, Point

__all__ = ["PRIMITIVES", "Builder", "Graph", "Point", "Primitive"]
