from . import animals as animals
from . import compare as compare
from . import evolve as evolve
from . import fish as fish
from . import groups as groups
from . import lessons as lessons
from . import shell as shell
from . import watch as watch
