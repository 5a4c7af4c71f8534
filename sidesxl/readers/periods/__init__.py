"""The time that evidence covers: its days, its outages, and the rows that lie inside it."""
