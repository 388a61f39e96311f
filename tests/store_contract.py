"""What every store must do. A test module subclasses these and gives an `open_store` fixture:

a function from a model id to a store on one and the same, at first empty, state.
"""

import random

import numpy as np
import pytest

from samestory.article import Receipt
from samestory.errors import StateError
from samestory.store.interface import PAYLOAD_BITS, POSTING_CAP, Commit, Head, Page


def commit(base, *, postings=(), **changes):
    keys, entries = np.array(postings, np.int64).reshape(-1, 2).T.copy()
    return Commit(base, b"progress %d" % base, 0, 0, keys, entries, {}, {}, None, 0)._replace(**changes)


def lists(store, keys, floor=0):
    """What the engine sees of the lists: their newest entries, less the dead."""
    entries, first = store.postings(np.array(keys, np.int64))
    whole = [entries[first[i] : first[i + 1]].tolist() for i in range(len(keys))]
    return [[entry for entry in one[-POSTING_CAP:] if entry >> PAYLOAD_BITS >= floor] for one in whole]


class StoreContract:
    @pytest.fixture
    def store(self, open_store):
        store = open_store("model")
        yield store
        store.close()

    def test_a_new_store_is_empty(self, store):
        assert store.head() == Head(0, b"")
        assert lists(store, [1, -2]) == [[], []]
        assert store.rows("records", [0]) == [None]
        assert store.receipts([Receipt("feed", 0)]) == [None]
        assert list(store.pages()) == []
        assert store.page(0) is None

    def test_empty_reads_are_allowed(self, store):
        assert (lists(store, []), store.rows("stories", []), store.receipts([])) == ([], [], [])

    def test_a_commit_is_read_back(self, store):
        rows = {"records": {0: b"\0\xff"}, "stories": {-(2**63): b"low", 0: b"zero"}, "decisions": {2**63 - 1: b"top"}}
        assert store.commit(commit(0, postings=[(0, 0), (-7, 5), (0, 9)], rows=rows))
        assert store.head() == Head(1, b"progress 0")
        assert lists(store, [-7, 3, 0]) == [[5], [], [0, 9]]
        for table, written in rows.items():
            assert store.rows(table, [*written, 99]) == [*written.values(), None]

    def test_a_commit_on_an_old_version_changes_nothing(self, store):
        store.commit(commit(0))
        late = commit(0, postings=[(1, 1)], rows={"records": {1: b"x"}}, receipts={Receipt("feed", 1): b"x"})
        assert not store.commit(late._replace(page=Page(1, 0.0, 1, b"x")))
        assert store.head().version == 1
        assert (lists(store, [1]), store.rows("records", [1])) == ([[]], [None])
        assert (store.receipts([Receipt("feed", 1)]), list(store.pages())) == ([None], [])

    def test_a_commit_inside_a_turn_holds(self, store):
        with store.turn():
            assert store.commit(commit(store.head().version, rows={"records": {1: b"x"}}))
        assert store.rows("records", [1]) == [b"x"]

    def test_it_agrees_with_plain_dictionaries_as_the_floor_rises(self, store):
        rng = random.Random(1)
        keys = [rng.getrandbits(64) - 2**63 for _ in range(3000)]
        expected, rows = {key: [] for key in keys}, {}
        for version in range(60):
            stamp = 10 * version + 10
            floor = max(0, stamp - 150)
            postings = [
                (keys[int(len(keys) * rng.random() ** 4)], article << PAYLOAD_BITS | rng.getrandbits(PAYLOAD_BITS))
                for article in range(stamp - 10, stamp)
                for _ in range(20)
            ]
            written = {key: rng.randbytes(9) for key in rng.sample(keys[:100], 5)}
            lists(store, list(dict(postings)))
            assert store.commit(commit(version, postings=postings, rows={"stories": written}, stamp=stamp, floor=floor))
            for key, entry in postings:
                expected[key].append(entry)
            rows |= {key: (stamp, value) for key, value in written.items()}
            alive = {key: value for key, (since, value) in rows.items() if since >= floor}
            assert store.rows("stories", list(alive)) == list(alive.values())
            assert lists(store, keys, floor) == [
                [entry for entry in expected[key][-POSTING_CAP:] if entry >> PAYLOAD_BITS >= floor] for key in keys
            ]

    def test_keys_that_crowd_together_keep_their_own_lists(self, store):
        keys = [*range(2**63 - 1500, 2**63), *range(-(2**63), 1500 - 2**63)]
        random.Random(2).shuffle(keys)
        for version in range(3):
            some = list(enumerate(keys))[version::3]
            assert store.commit(commit(version, postings=[(key, place) for place, key in some]))
        assert lists(store, [*keys, 0]) == [*([place] for place in range(len(keys))), []]

    @pytest.mark.parametrize("table", ["records", "stories", "decisions"])
    def test_a_row_written_again_lives_as_long_as_its_last_write(self, store, table):
        store.commit(commit(0, rows={table: {1: b"first", 2: b"other"}}, stamp=1))
        for version in range(1, 40):
            row = b"%d" % version * (1, 100, 1, 2)[version % 4]
            store.commit(commit(version, rows={table: {1: row}}, stamp=version + 1, floor=version))
            assert store.rows(table, [1]) == [row]
        assert store.rows(table, [2]) == [None]

    def test_dead_rows_go_in_the_end(self, store):
        store.commit(commit(0, rows={"records": {0: b"old"}, "stories": {5: b"old"}}, stamp=1))
        for version in range(1, 50):
            stamp = 1000 * version
            store.commit(commit(version, rows={"records": {stamp: b"x"}}, stamp=stamp, floor=stamp - 1))
        assert store.rows("records", [0]) == store.rows("stories", [5]) == [None]

    def test_receipts_outlive_the_floor_until_they_are_delivered(self, store):
        receipts = [Receipt("a", 1), Receipt("a", 2), Receipt("新闻", 1)]
        store.commit(commit(0, receipts=dict.fromkeys(receipts, b"kept")))
        store.commit(commit(1, stamp=900, floor=900))
        assert store.receipts(receipts) == [(b"kept", False)] * 3
        store.deliver("a", 2)
        delivered, *others = store.receipts(receipts)
        assert delivered in (None, (b"kept", True))
        assert others == [(b"kept", False)] * 2

    def test_a_receipt_written_again_is_undelivered(self, store):
        store.commit(commit(0, receipts={Receipt("a", 1): b"first"}))
        store.deliver("a", 2)
        store.commit(commit(1, receipts={Receipt("a", 1): b"second"}))
        assert store.receipts([Receipt("a", 1)]) == [(b"second", False)]

    def test_pages_are_found_by_version_and_by_article(self, store):
        pages = [Page(version + 1, 100.0 + version, 10 * (version // 2 + 1), b"%d" % version) for version in range(40)]
        for version, page in enumerate(pages):
            store.commit(commit(version, page=page))
        assert list(store.pages()) == pages
        assert list(store.pages(after=37)) == pages[37:]
        assert [store.page(article) for article in (0, 9, 10, 200)] == [pages[0], pages[0], pages[2], None]

    def test_pages_go_by_their_end(self, store):
        pages = [Page(version + 1, 100.0 + version, version + 1, b"x") for version in range(5)]
        for version, page in enumerate(pages):
            store.commit(commit(version, page=page))
        store.commit(commit(5, keep_end=2))
        assert list(store.pages()) == pages[1:]
        store.commit(commit(6, keep_end=4))
        assert list(store.pages()) == pages[3:]


class DurableStoreContract(StoreContract):
    def test_a_second_opening_sees_each_commit_of_the_first(self, store, open_store):
        store.commit(commit(0, postings=[(1, 1)], rows={"records": {0: b"x"}}))
        other = open_store("model")
        assert (other.head().version, lists(other, [1]), other.rows("records", [0])) == (1, [[1]], [b"x"])
        assert store.commit(commit(1, postings=[(1, 2)]))
        assert not other.commit(commit(1, postings=[(1, 3)]))
        assert other.commit(commit(other.head().version, postings=[(1, 4)]))
        assert lists(store, [1]) == [[1, 2, 4]]
        other.close()

    def test_another_model_is_refused_with_advice(self, store, open_store):
        store.commit(commit(0))
        with pytest.raises(StateError, match="samestory migrate"):
            open_store("another")

    def test_a_reader_of_the_journal_needs_no_model(self, store, open_store):
        store.commit(commit(0, page=Page(1, 0.0, 1, b"x")))
        reader = open_store(None)
        assert [page.data for page in reader.pages()] == [b"x"]
        reader.close()
