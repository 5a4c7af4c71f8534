"""What an audit report says, and the files that hold it."""
