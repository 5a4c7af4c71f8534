"""From one detector's evidence to its settings, each with two rates and their limits."""
