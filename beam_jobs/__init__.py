"""The Beam pipelines."""
