"""A rival's commit may land between any two reads of a batch."""

from itertools import count

import pytest

from samestory import Detector
from samestory.article import Arrival, to_article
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


def test_a_commit_between_the_commands_of_one_read_is_as_if_it_came_first(redis_server, name, monkeypatch):
    articles = invented(900)
    before, theirs, ours = articles[:700], articles[700:702], articles[702:]
    expected = Detector().add_many(before + theirs + ours + articles[:700:7])[702:]
    with Detector(state=redis_server.url, namespace=name) as detector, Detector(detector.settings) as rival:
        detector.add_many(before)
        call, waiting = detector.store._link.call, [theirs]

        def torn(*commands):
            if waiting and len(commands) > 1 and commands[0][0] == "HMGET":
                early = call(*commands[:-1])
                rival.add_many(waiting.pop())
                return early + call(commands[-1])
            return call(*commands)

        monkeypatch.setattr(detector.store._link, "call", torn)
        assert detector.add_many(ours + articles[:700:7]) == expected
        assert not waiting


def test_a_batch_that_fails_while_it_is_described_ahead_does_not_cost_the_one_before(redis_server, name, monkeypatch):
    good, bad = ([Arrival(to_article(article)) for article in part] for part in (invented(8), [{"title": "Fails"}]))
    with Detector(state=redis_server.url, namespace=name, batch_size=len(good)) as detector:
        describe = detector.describer.describe

        def failing(articles, boilerplate):
            if articles[0].title == "Fails":
                raise ZeroDivisionError
            return describe(articles, boilerplate)

        monkeypatch.setattr(detector.describer, "describe", failing)
        stream = detector.stream([good, bad])
        assert next(stream) == Detector().decide(good)
        with pytest.raises(ZeroDivisionError):
            next(stream)


@pytest.mark.parametrize("size", [1, 4])
def test_an_input_that_breaks_off_costs_no_batch_that_was_read(redis_server, name, size):
    arrivals = [Arrival(to_article(article)) for article in invented(size)]

    def batches():
        yield arrivals
        raise OSError

    with Detector(state=redis_server.url, namespace=name, batch_size=size) as detector:
        stream = detector.stream(batches())
        assert next(stream) == Detector().decide(arrivals)
        with pytest.raises(OSError, match=r"^$"):
            next(stream)
