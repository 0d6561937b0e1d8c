"""The same sentence with other entity values. It needs no model, and where a value might not fit, it is not used."""

# Stored rows are made again when this changes. Raise it with any change to this package.
VERSION = 1
