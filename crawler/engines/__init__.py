"""Translators. A new kind is one module and one line in `registry.KINDS`."""
