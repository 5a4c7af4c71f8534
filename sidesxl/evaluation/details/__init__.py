"""What else a detector's evidence shows, beyond the figures that the verdict uses."""
