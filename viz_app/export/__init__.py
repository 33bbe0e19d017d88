"""Taking things away: files, figures, a Space and a static site."""

from .files import COMPARISONS, FORMATS, compared, render, require_format

__all__ = ["COMPARISONS", "FORMATS", "compared", "render", "require_format"]
