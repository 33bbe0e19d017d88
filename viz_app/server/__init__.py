"""The Gradio app, and all that keeps it fit to serve a class."""

from .launch import SESSIONS_KEPT, SWEEP_SECONDS, WARM_UP_DELAY_SECONDS, launched, serve

__all__ = ["SESSIONS_KEPT", "SWEEP_SECONDS", "WARM_UP_DELAY_SECONDS", "launched", "serve"]
