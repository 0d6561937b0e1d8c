"""What each command does. The command line and the Python API both call these, and neither adds a rule of its own.

A workflow returns its result and logs what happens on the way. Progress and consent go through its `Context`.
"""
