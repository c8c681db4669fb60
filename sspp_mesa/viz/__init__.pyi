from .arguments import keeping as keeping
from .charts import plot as plot
from .pages import page as page
from .spaces import space as space
