"""Audits that nobody watches: the schedule, the log and the mail."""
