"""namyab: named entities in Persian news."""

__version__ = "0.1.0"
