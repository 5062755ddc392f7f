"""That of the pyrender which this stands in for."""

__version__ = "0.1.45"
