"""The user's files: their formats, importing them and exporting to them."""
