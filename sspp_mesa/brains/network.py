"""A perceptron that may treat left and right alike, remember, or have any number of outputs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sspp_mesa.brains.perceptron import Perceptron
from sspp_mesa.brains.protocol import BrainStages, Wiring
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import LOG2_E, F, falling_sigmoid, fma, saturate
from sspp_mesa.numerics.vectors import madd, vectors


@scalar
def _logistic(total: float) -> float:
    return falling_sigmoid(saturate(total))


@scalar
def _logistic_turn(own: float, mirrored: float) -> float:
    return fma(F(0.5), _logistic(own) - _logistic(mirrored), F(0.5))


@scalar
def _softsign(total: float) -> float:
    return total / (F(1) + abs(total))


@scalar
def _softsign_output(total: float) -> float:
    return fma(F(0.5), _softsign(F(0.4) * total), F(0.5))


@scalar
def _softsign_turn(own: float, mirrored: float) -> float:
    return _softsign_output(own - mirrored)


class Units(NamedTuple):
    hidden: Compiled  # a weighted sum -> the neuron's value
    output: Compiled  # a weighted sum -> an output in [0, 1]
    turn: Compiled  # the sums for the scene and for its mirror image -> an output in [0, 1]
    gene_scale: float
    gene_range: tuple[float, float]
    output_bias: bool


UNITS = {
    "logistic": Units(_logistic, _logistic, _logistic_turn, -LOG2_E, Perceptron.gene_range, output_bias=True),
    "softsign": Units(_softsign, _softsign_output, _softsign_turn, F(1), (-0.866, 0.866), output_bias=False),  # SD 0.5
}


@dataclass(frozen=True)
class Network(Perceptron):
    """With `sided` inputs it also judges the mirrored scene. Its first output, the turn, is then the difference
    between the two verdicts, and any other is their mean. So it is neither left- nor right-handed.

    With `memory`, each hidden neuron also hears all of them as they were a step before. Those weights end the genome,
    `hidden` from each neuron in turn.
    """

    sided: tuple[int, ...] = ()  # the inputs that change in a mirror
    memory: bool = False
    units: str = "logistic"

    @property
    def gene_range(self) -> tuple[float, float]:  # type: ignore[override]
        return UNITS[self.units].gene_range

    @property
    def genes(self) -> int:
        return len(self.wiring())

    @property
    def rows(self) -> int:
        return self.inputs + self.outputs + len(self.sided) + self._scenes * self._scene_rows + self.genes

    @property
    def _scenes(self) -> int:
        return 2 if self.sided else 1

    @property
    def _scene_rows(self) -> int:
        return self.outputs + self.hidden * (2 if self.memory else 1)

    def wiring(self) -> Wiring:
        hidden, forward = range(self.inputs, self.inputs + self.hidden), super().wiring()
        recurrent = [(source, unit) for source in hidden for unit in hidden] if self.memory else []
        return [*(forward if UNITS[self.units].output_bias else forward[: -self.outputs]), *recurrent]

    def build(self, first_row: int, lanes: int) -> BrainStages:
        inputs, hidden, outputs, genes, scenes = self.inputs, self.hidden, self.outputs, self.genes, self._scenes
        activate, finish, finish_turn, gene_scale, _, has_output_bias = UNITS[self.units]
        memory, sided, (width, get, put, filled) = self.memory, self.sided or (-1,), vectors(lanes)
        plain = tuple(k for k in range(inputs) if k not in sided)
        counts = [first_row, inputs, outputs, len(self.sided), outputs, hidden]
        # From TOTAL on, each scene has its own rows: the outputs' sums, the hidden neurons, and those a step before.
        INPUT, OUTPUT, MIRRORED, TOTAL, UNIT, BEFORE = (int(row) * lanes for row in np.cumsum(counts))
        SCENE, LAYER = self._scene_rows * lanes, hidden * lanes
        GENE = TOTAL + scenes * SCENE
        firsts = (int(part.flat[0]) for part in self.layers(np.arange(super().genes)))
        INCOMING, OUTGOING, UNIT_BIAS, OUTPUT_BIAS = (GENE + gene * lanes for gene in firsts)
        RECURRENT = GENE + (genes - hidden * hidden) * lanes

        @scalar
        def load(s: np.ndarray, i: int, genome: np.ndarray) -> None:
            for gene in range(genes):
                s[GENE + gene * lanes + i] = genome[gene] * gene_scale

        @scalar
        def reset(s: np.ndarray, i: int) -> None:
            for row in range(scenes * SCENE // lanes):
                s[TOTAL + row * lanes + i] = 0

        @scalar
        def sum_inputs(s: np.ndarray, at: int, i: int) -> None:
            own = get(s, UNIT_BIAS + at)
            for k in plain:
                own = madd(get(s, INCOMING + k * LAYER + at), get(s, INPUT + k * lanes + i), own)
            mirrored = own
            if scenes == 2:
                for j in range(len(sided)):
                    weight = get(s, INCOMING + sided[j] * LAYER + at)
                    own = madd(weight, get(s, INPUT + sided[j] * lanes + i), own)
                    mirrored = madd(weight, get(s, MIRRORED + j * lanes + i), mirrored)
            if memory:
                for k in range(hidden):
                    weight = get(s, RECURRENT + k * LAYER + at)
                    own = madd(weight, get(s, BEFORE + k * lanes + i), own)
                    mirrored = madd(weight, get(s, BEFORE + (scenes - 1) * SCENE + k * lanes + i), mirrored)
            put(s, UNIT + (scenes - 1) * SCENE + at, mirrored)
            put(s, UNIT + at, own)

        @scalar
        def sum_outputs(s: np.ndarray, scene: int) -> None:
            for i in range(LAYER):
                s[UNIT + scene + i] = activate(s[UNIT + scene + i])
            for k in range(outputs):
                for i in range(0, lanes, width):
                    total = get(s, OUTPUT_BIAS + k * lanes + i) if has_output_bias else filled(0)
                    for unit in range(hidden):
                        at = unit * lanes + i
                        total = madd(get(s, OUTGOING + k * LAYER + at), get(s, UNIT + scene + at), total)
                    put(s, TOTAL + scene + k * lanes + i, total)

        @scalar
        def think(s: np.ndarray) -> None:
            for i in range(0, lanes, width):
                for unit in range(hidden):
                    sum_inputs(s, unit * lanes + i, i)
            sum_outputs(s, 0)
            if scenes == 1:
                for i in range(outputs * lanes):
                    s[OUTPUT + i] = finish(s[TOTAL + i])
                return
            sum_outputs(s, SCENE)
            for i in range(lanes):
                s[OUTPUT + i] = finish_turn(s[TOTAL + i], s[TOTAL + SCENE + i])
            for i in range(lanes, outputs * lanes):
                s[OUTPUT + i] = F(0.5) * (finish(s[TOTAL + i]) + finish(s[TOTAL + SCENE + i]))

        @scalar
        def read(s: np.ndarray, i: int, values: np.ndarray) -> None:
            for unit in range(hidden):
                values[unit] = s[UNIT + unit * lanes + i]

        @scalar
        def remember(s: np.ndarray) -> None:
            if memory:
                for scene in range(scenes):
                    for i in range(LAYER):
                        s[BEFORE + scene * SCENE + i] = s[UNIT + scene * SCENE + i]

        return BrainStages(load, reset, think, read, remember)
