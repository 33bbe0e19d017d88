"""Taking things away: files, figures, a Space and a static site."""
