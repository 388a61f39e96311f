"""`samestory publish`: put articles on the input topic."""

import signal
import sys
from contextlib import closing

from samestory.cli.options import configured
from samestory.cli.run import Sources
from samestory.errors import InputError
from samestory.readers import Reading
from samestory.settings.inputs import FeedSettings, InputSettings
from samestory.settings.kafka import KafkaSettings, TopicSettings
from samestory.sidecars import sidecar


@configured
def publish(
    *, sources: Sources = None, kafka: KafkaSettings, topics: TopicSettings, inputs: InputSettings, feeds: FeedSettings
) -> None:
    """Put articles from files and feeds on the Kafka topic that `consume` reads.

    ```
    samestory publish news.jsonl
    samestory publish feeds.opml --follow --brokers kafka:9092 --input articles
    ```
    """
    if not sources and sys.stdin.isatty():
        raise InputError("name a file, a folder or a URL, or pipe articles in; see samestory publish --help")
    reading = Reading(sources or [], inputs, feeds, sidecar(f"kafka://{kafka.brokers}", topics.input, "feeds"))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    from samestory.consumer.publishing import Publisher

    with closing(Publisher(kafka, topics)) as publisher:
        try:
            for batch in reading.batches():
                publisher.send(batch)
                reading.delivered(len(batch))
        finally:
            skipped = "".join(f", {count:,} {kind}" for kind, count in publisher.tally.items() if kind != "sent")
            print(f"{publisher.tally['sent']:,} published to {topics.input}{skipped}", file=sys.stderr)
    reading.check()
    if publisher.tally["oversized"]:
        raise InputError(f"raise max.message.bytes of topic {topics.input}, and publish the oversized articles again")
