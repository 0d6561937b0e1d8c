"""From files to rows of the store."""
