"""A real Redis and a real Apache Kafka broker on loopback, without Docker, for development, tests and benchmarks.

with Redis(folder) as redis, Kafka(folder) as kafka:
    print(redis.url, kafka.address)
"""

from services.installing import ServiceError
from services.servers import Kafka, Redis, free_port

__all__ = ["Kafka", "Redis", "ServiceError", "free_port"]
