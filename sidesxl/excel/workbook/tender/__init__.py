"""The sheets of a tender, and the form on which a bidder answers."""
