"""The shipped examples, and the synthetic evidence that goes with them."""
