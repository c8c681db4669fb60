"""The brain of the 1996 paper, in which every neuron, inputs included, has its own gain and threshold."""

from dataclasses import dataclass

import numpy as np

from sspp_mesa.brains.protocol import BrainStages, Wiring, no_memory
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, fma


@dataclass(frozen=True)
class ZaeraNet:
    """Outputs are within [-1, 1]. The genome goes unit by unit, from inputs to outputs: α, β, then incoming weights.

    Its rows are the inputs, the outputs and the hidden sums; a gain and an offset for each of those; then the weights.
    """

    inputs: int
    hidden: int
    outputs: int
    gene_range = (0.0, float(np.nextafter(np.float32(1), np.float32(0))))
    bounded = True

    @property
    def units(self) -> int:
        return self.inputs + self.hidden + self.outputs

    @property
    def genes(self) -> int:
        return 2 * self.units + self.hidden * (self.inputs + self.outputs)

    @property
    def rows(self) -> int:
        return self.units + self.genes

    def wiring(self) -> Wiring:
        inputs, hidden = range(self.inputs), range(self.inputs, self.inputs + self.hidden)
        sources = [() if unit in inputs else inputs if unit in hidden else hidden for unit in range(self.units)]
        return [(source, unit) for unit, below in enumerate(sources) for source in (None, None, *below)]

    def build(self, first_row: int, lanes: int) -> BrainStages:
        inputs, hidden, outputs, units = self.inputs, self.hidden, self.outputs, self.units
        INPUT, OUTPUT, HIDDEN, END = (int(row) * lanes for row in np.cumsum([first_row, inputs, outputs, hidden]))
        TO_GAIN, TO_OFFSET = units * lanes, 2 * units * lanes  # from a unit's own row
        INCOMING = END + TO_OFFSET
        OUTGOING = INCOMING + inputs * hidden * lanes

        @scalar
        def load(s: np.ndarray, i: int, genome: np.ndarray) -> None:
            gene = weight = 0
            for unit in range(units):
                is_input, is_hidden = unit < inputs, unit < inputs + hidden
                at = INPUT + (unit if is_input else unit + outputs if is_hidden else unit - hidden) * lanes + i
                # t = 2α (x - (2β - 1)), multiplied out once here.
                s[at + TO_GAIN] = gain = F(2) * genome[gene]
                s[at + TO_OFFSET] = gain * (F(1) - F(2) * genome[gene + 1])
                gene += 2
                for _ in range(0 if is_input else inputs if is_hidden else hidden):
                    s[INCOMING + weight * lanes + i] = F(4) * (genome[gene] - F(0.5))
                    gene, weight = gene + 1, weight + 1

        @scalar
        def value_at(s: np.ndarray, at: int) -> float:
            t = fma(s[at + TO_GAIN], s[at], s[at + TO_OFFSET])
            return t / np.sqrt(fma(t, t, F(1)))

        def layer(sources: int, SOURCE: int, targets: int, TARGET: int, WEIGHT: int) -> Compiled:
            @scalar
            def feed(s: np.ndarray) -> None:
                # Passing each unit's value on at once keeps the multipliers busy while the divider works.
                for unit in range(sources):
                    for i in range(lanes):
                        value = value_at(s, SOURCE + unit * lanes + i)
                        for k in range(targets):
                            at = TARGET + k * lanes + i
                            s[at] = fma(s[WEIGHT + (k * sources + unit) * lanes + i], value, s[at])

            return feed

        feed_hidden = layer(inputs, INPUT, hidden, HIDDEN, INCOMING)
        feed_outputs = layer(hidden, HIDDEN, outputs, OUTPUT, OUTGOING)

        @scalar
        def think(s: np.ndarray) -> None:
            for at in range(OUTPUT, END):
                s[at] = 0
            feed_hidden(s)
            feed_outputs(s)
            for at in range(OUTPUT, HIDDEN):
                s[at] = value_at(s, at)

        @scalar
        def read(s: np.ndarray, i: int, values: np.ndarray) -> None:
            for unit in range(hidden):
                values[unit] = value_at(s, HIDDEN + unit * lanes + i)

        return BrainStages(load, no_memory, think, read)
