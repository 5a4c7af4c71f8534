"""What a whole archive shows over many periods."""
