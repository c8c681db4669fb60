"""Numba's compiler, allowed the widest vectors. On Intel processors LLVM otherwise keeps to half of their 512 bits.

The wish is attached to each of our functions, so other Numba code in the same program compiles as it did.
"""

from typing import Any

from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


class _Lower(Lower):
    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        # llvmlite's own `add` refuses the attributes that it does not list. Other processors ignore this one.
        set.add(self.function.attributes, '"prefer-vector-width"="512"')


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name, lowering_class = "wide_lowering", _Lower


class WideCompiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [(_Lowering if each is NativeLowering else each, what) for each, what in pipeline.passes]
        return pipelines
