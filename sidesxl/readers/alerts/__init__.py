"""Alert logs held against the truth, to find the attacks caught and the false alarms."""
