"""The ways in which a record says where its entities are."""
