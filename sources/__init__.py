"""Feeds, article pages, Kafka topics and archive files."""
