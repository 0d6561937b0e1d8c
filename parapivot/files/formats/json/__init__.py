"""JSON, JSON Lines, and the dialects that tools write in them."""
