"""File formats, a module each, its reader beside its writer. `registry` picks one by extension."""
