"""The wall model in float64 NumPy, written from the paper. It shares no code with the package."""

import numpy as np

NORMALS = np.array([-np.pi / 2, 0, np.pi / 2, np.pi])  # south, east, north, west


def sigmoid(z):
    return 0.5 * (1 + np.tanh(z / 2))


def wrapped(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi


def sense(x, y, heading, width=600, height=600):
    gaps = np.stack([y, width - x, height - y, x])
    return gaps.min(axis=0), wrapped(heading - NORMALS[gaps.argmin(axis=0)])


def think(genomes, inputs, outputs=1):
    """genomes: (n, genes). inputs: (n, k). Returns (n, outputs)."""
    n, k = inputs.shape
    hidden = (genomes.shape[1] - outputs) // (k + outputs + 1)
    layers = np.asarray(genomes[:, :-outputs], float).reshape(n, k + outputs + 1, hidden)
    units = sigmoid(np.einsum("nk,nkh->nh", inputs, layers[:, :k]) + layers[:, -1])
    return sigmoid(np.einsum("nh,noh->no", units, layers[:, k:-1]) + genomes[:, -outputs:])


def turn(genomes, distance, angle):
    inputs = np.column_stack([distance / 300, angle % (2 * np.pi) / (2 * np.pi)])
    return (think(genomes, inputs)[:, 0] - 0.5) * 6.28


def rounds(genomes, starts, speed=50, max_steps=5000):
    """Cells, steps and turn cost of one round for each genome."""
    x, y, heading = np.array(starts, float).T
    n = len(genomes)
    visited, steps, cost, who = np.zeros((n, 20, 20), bool), np.zeros(n, int), np.zeros(n), np.arange(n)
    for step in range(max_steps + 1):
        visited[who, np.minimum(x // 30, 19).astype(int), np.minimum(y // 30, 19).astype(int)] = True
        if step == max_steps or not len(who):
            break
        change = turn(genomes[who], *sense(x, y, heading))
        heading = heading + change
        x, y = x + speed * np.cos(heading), y + speed * np.sin(heading)
        inside = (x >= 0) & (x <= 600) & (y >= 0) & (y <= 600)
        who, x, y, heading = who[inside], x[inside], y[inside], heading[inside]
        steps[who] += 1
        cost[who] += change[inside] ** 2
    return visited.sum(axis=(1, 2)), steps, cost
