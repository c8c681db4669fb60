"""The network with a mirror and memory, in float64 NumPy. It shares no code with the package."""

import numpy as np

from tests.reference_model import sigmoid


def softsign(z):
    return z / (1 + np.abs(z))


def sums(genome, inputs, hidden, outputs, memory=False, units="logistic"):
    """The hidden neurons and the outputs' weighted sums, at each step of one life. `inputs` is (steps, k)."""
    counts = [inputs.shape[1] * hidden, outputs * hidden, hidden, outputs * (units == "logistic")]
    incoming, outgoing, bias, output_bias, recurrent = np.split(np.asarray(genome, float), np.cumsum(counts))
    assert len(recurrent) == memory * hidden**2
    recurrent = recurrent.reshape(hidden, hidden) if memory else np.zeros((hidden, hidden))
    activate, neurons = sigmoid if units == "logistic" else softsign, [np.zeros(hidden)]
    for now in inputs:
        neurons.append(activate(now @ incoming.reshape(-1, hidden) + bias + neurons[-1] @ recurrent))
    totals = np.array(neurons[1:]) @ outgoing.reshape(outputs, hidden).T
    return np.array(neurons[1:]), totals + output_bias if len(output_bias) else totals


def think(genome, inputs, mirrored, hidden, outputs, memory=False, units="logistic"):
    """The outputs, (steps, outputs). `mirrored` is all the inputs as they are in a mirror, or None."""
    finish = sigmoid if units == "logistic" else lambda z: 0.5 + 0.5 * softsign(0.4 * z)
    own = sums(genome, inputs, hidden, outputs, memory, units)[1]
    if mirrored is None:
        return finish(own)
    other = sums(genome, mirrored, hidden, outputs, memory, units)[1]
    turn = 0.5 + (finish(own) - finish(other)) / 2 if units == "logistic" else finish(own - other)
    return np.column_stack([turn[:, 0], (finish(own) + finish(other))[:, 1:] / 2])
