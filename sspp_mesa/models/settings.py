"""What every model's experiment has, beside its own settings."""

from sspp_mesa.brains.protocol import Brain
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.models.user_code import UserCode


class ModelExperiment(Experiment):
    @property
    def brain(self) -> Brain:
        """The kind and size of brain that these settings describe."""
        raise NotImplementedError

    @property
    def inputs(self) -> int:
        """Input neurons."""
        return self.brain.inputs

    @property
    def outputs(self) -> int:
        """Output neurons."""
        return self.brain.outputs

    @property
    def genes(self) -> int:
        """The genome's length."""
        return self.brain.genes

    @property
    def user_code(self) -> list[UserCode]:
        """The user's own objective and senses."""
        senses = getattr(self, "senses", ())
        named = (getattr(self, "objective", None), *(senses if isinstance(senses, tuple) else ()))
        return [code for code in named if isinstance(code, UserCode)]

    @property
    def absent_code(self) -> list[UserCode]:
        """Those of them that this process has not loaded."""
        return [code for code in self.user_code if not code.is_loaded]
