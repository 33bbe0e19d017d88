"""What is kept on disk: checkpoints, and files that are written whole or not at all."""
