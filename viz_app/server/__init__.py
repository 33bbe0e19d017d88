"""The Gradio app, and all that keeps it fit to serve a class."""
