"""Pass, Fail or Insufficient evidence: the policy's limits held against the record."""
