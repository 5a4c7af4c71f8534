"""The add-in: the VBA behind the functions and the ribbon's buttons, and its health."""
