"""Captioned photos on disk: data sets, caption tables, cached features and boxes."""
