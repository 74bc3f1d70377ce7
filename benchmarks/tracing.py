"""`adcli.grad` beside HIPS autograd, on a network and on a scalar loop.

The two take turns and each keeps its best time, so the ratio holds on a busy machine.
Run it with `python benchmarks/tracing.py`. It fails if a target is missed.
"""

import os
import sys
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would count as CPU time

import autograd
import autograd.misc
import autograd.numpy
import numpy

import adcli


def network(np):
    """The cross-entropy of a 784-128-10 network, on a batch of 128."""
    random = numpy.random.default_rng(0)
    images = random.normal(size=(128, 784))
    labels = numpy.eye(10)[random.integers(10, size=128)]
    weights = [random.normal(size=s) / 30 for s in [(784, 128), (128,), (128, 10), (10,)]]

    def loss(weights):
        w1, b1, w2, b2 = weights
        scores = np.tanh(images @ w1 + b1) @ w2 + b2
        scores = scores - np.max(scores, axis=1, keepdims=True)
        log_p = scores - np.log(np.sum(np.exp(scores), axis=1, keepdims=True))
        return -np.sum(labels * log_p) / len(images)

    return loss, weights


def scalar_loop(np):
    """A thousand steps of a damped pendulum."""

    def final_angle(angle):
        speed = 0.0
        for _ in range(1000):
            speed = speed - 0.01 * (np.sin(angle) + 0.1 * speed)
            angle = angle + 0.01 * speed
        return angle

    return final_angle, 1.0


def best_times(calls, rounds):
    best = [float("inf")] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            start = time.process_time()
            call()
            best[index] = min(best[index], time.process_time() - start)
    return best


def compare(problem, target, rounds):
    (ours, point), (theirs, _) = problem(numpy), problem(autograd.numpy)
    calls = [lambda: adcli.grad(ours)(point), lambda: autograd.grad(theirs)(point)]
    flat = [autograd.misc.flatten(call())[0] for call in calls]
    numpy.testing.assert_allclose(*flat, rtol=1e-9, atol=1e-14)

    our_time, their_time = best_times(calls, rounds)
    ratio = their_time / our_time
    print(
        f"{problem.__name__:12} adcli {our_time * 1e3:6.2f} ms   "
        f"autograd {their_time * 1e3:6.2f} ms   {ratio:.2f}× as fast (target {target}×)"
    )
    return ratio >= target


if __name__ == "__main__":
    met = [compare(network, target=1, rounds=300), compare(scalar_loop, target=3, rounds=30)]
    sys.exit(not all(met))
