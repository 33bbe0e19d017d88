"""Publishing: the static site and the Space."""
