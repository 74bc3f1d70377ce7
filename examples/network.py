"""Train a small network by gradient descent until it tells three spirals apart."""

import numpy as np

import adcli

random = np.random.default_rng(0)

classes = np.repeat([0, 1, 2], 40)
radius = np.tile(np.linspace(0.2, 1, 40), 3)
angle = 4 * radius + 2 * np.pi / 3 * classes + random.normal(0, 0.1, len(classes))
points = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)


def scores(layers, points):
    (w1, b1), (w2, b2) = layers
    return np.tanh(points @ w1 + b1) @ w2 + b2


def loss(layers, points, classes):
    """The cross-entropy, in plain NumPy."""
    s = scores(layers, points)
    s = s - s.max(axis=1, keepdims=True)
    log_p = s - np.log(np.exp(s).sum(axis=1, keepdims=True))
    return -log_p[np.arange(len(classes)), classes].mean()


layers = [(random.normal(size=(m, n)), np.zeros(n)) for m, n in [(2, 16), (16, 3)]]
loss_and_slopes = adcli.value_and_grad(loss)

for step in range(5000):
    value, slopes = loss_and_slopes(layers, points, classes)
    right = np.sum(scores(layers, points).argmax(axis=1) == classes)
    if step % 50 == 0 or right == len(classes):
        print(f"step {step:4}   loss {value:.3f}   {right} of {len(classes)} right")
    if right == len(classes):
        break
    layers = [(w - dw / 2, b - db / 2) for (w, b), (dw, db) in zip(layers, slopes, strict=True)]
