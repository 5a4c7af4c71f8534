"""Checks that stored reports are unaltered, and that they follow from their evidence."""
