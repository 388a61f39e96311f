"""A rival's commit may land between any two reads of a batch."""

from itertools import count

import pytest

from samestory import Detector
from tests.services.news import invented


@pytest.mark.parametrize("nth", range(1, 6))
def test_a_commit_between_two_reads_is_as_if_it_came_first(redis_server, name, monkeypatch, nth):
    articles = invented(900)
    before, theirs = articles[:256], articles[256:]
    ours = [article | {"source": "another"} for article in [*before[-3:], *theirs[-3:]]]
    expected = Detector().add_many(before + theirs + ours)[-len(ours) :]
    with Detector(state=redis_server.url, namespace=name) as detector, Detector(detector.settings) as rival:
        detector.add_many(before)
        reads = count(1)

        def interrupted(read):
            def read_after_the_rival(*arguments):
                if next(reads) == nth:
                    rival.add_many(theirs)
                return read(*arguments)

            return read_after_the_rival

        for method in "postings", "rows":
            monkeypatch.setattr(detector.store, method, interrupted(getattr(detector.store, method)))
        assert detector.add_many(ours) == expected
