"""Corpus readers, training, export and evaluation."""
