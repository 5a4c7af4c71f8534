"""A tender: its published rules, the scoring of its bids, the award, and what bidders are told."""
