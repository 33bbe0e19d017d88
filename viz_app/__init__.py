"""The display: the page, figures and exports. It shows what `sat_model` computes."""

from .pages import show

__all__ = ["show"]
