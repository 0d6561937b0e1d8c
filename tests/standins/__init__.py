"""Strict loopback stand-ins for the hosted services, written from the vendors' contracts and not from our clients."""
