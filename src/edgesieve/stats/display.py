"""How a result shows itself. The drawing is the report's, and is imported only when asked for."""

from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Displayed:
    """A result that a notebook can show, and that can be plotted."""

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """Its main charts, on a new Matplotlib figure or on the empty one given."""
        found: Figure = _notebook().plot(self, figure)
        return found

    def _repr_html_(self) -> str:
        return str(_notebook().html(self))


def _notebook() -> ModuleType:
    from edgesieve.reports import notebook  # the one import that runs up the layers

    return notebook
