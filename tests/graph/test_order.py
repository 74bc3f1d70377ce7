from adcli.graph.builder import natural_order
from adcli.graph.order import post_order, search


def test_a_shared_node_is_visited_once_and_then_skipped():
    children = {"sum": ["triple", "square"], "triple": ["x"], "square": ["x"], "x": []}
    events = [f"{event} {node}" for event, node, _ in search(["sum"], children.get)]
    assert events == [
        *["visit sum", "visit triple", "visit x", "append x", "append triple"],
        *["visit square", "skip x", "append square", "append sum"],
    ]


def test_depth_is_no_limit():
    assert post_order([50_000], lambda n: [n - 1] if n else []) == list(range(50_001))


def test_natural_order_compares_numbers_as_numbers():
    assert natural_order(["x10", "b", "x2", "w[10]", "w[9]"]) == ["b", "w[9]", "w[10]", "x2", "x10"]
