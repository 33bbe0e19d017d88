"""The display: the page, figures and exports. It shows what `sat_model` computes, or any other model's maps."""

from typing import TYPE_CHECKING, Any

from .pages import show
from .plotting import plot, plot_summary, save

if TYPE_CHECKING:
    from .component import AttentionViewer

__all__ = ["AttentionViewer", "plot", "plot_summary", "save", "show"]


def __getattr__(name: str) -> Any:
    if name != "AttentionViewer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .component import AttentionViewer  # Gradio takes seconds to import.

    return AttentionViewer
