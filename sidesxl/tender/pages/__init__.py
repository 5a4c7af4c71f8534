"""The documents of a tender: the pack, the award report, letters and debriefs."""
