"""The stages from text to entities."""
