"""The worksheet functions, and how they treat cells."""
