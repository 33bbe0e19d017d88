"""The display: the page, figures and exports. It shows what `sat_model` computes."""

from sat_model.moved import keep_importable

from .pages import show

__all__ = ["show"]

keep_importable(
    {
        "viz_app.deploy": "viz_app.export.deploy",
        "viz_app.figures": "viz_app.export.figures",
        "viz_app.heatmap": "viz_app.export.heatmap",
        "viz_app.guard": "viz_app.server.guard",
        "viz_app.network": "viz_app.server.network",
        "viz_app.service": "viz_app.server.service",
        "viz_app.ui": "viz_app.server.ui",
        "viz_app.uploads": "viz_app.server.uploads",
        "viz_app.zerogpu": "viz_app.server.zerogpu",
    }
)
