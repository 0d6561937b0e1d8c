"""File formats. `registry` picks one by extension.

A format has one function for reading and for giving a file back: it hands each record to `Reading.take`, and writes
whatever comes back. That is nothing during an import, and the record with its paraphrases during an export.
"""
