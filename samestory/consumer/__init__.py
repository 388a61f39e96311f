"""Kafka in and out. `deciding.Consumer` owns the order of commits; nothing here decides a verdict."""
