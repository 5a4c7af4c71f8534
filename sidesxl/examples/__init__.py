"""The shipped examples, and the synthetic evidence that goes with them.

The evidence is drawn with RandomState, whose stream is the same in every version of numpy.
"""
