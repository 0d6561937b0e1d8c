"""From parallel text to counts of phrase pairs."""
