import logging
import random
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import redis

from samestory.article import Receipt
from samestory.errors import SettingsError, StateError, StoreUnavailableError
from samestory.store.interface import PAYLOAD_BITS, POSTING_CAP, Page
from samestory.store.redis import RedisStore
from services import Redis, free_port
from tests.store_contract import DurableStoreContract, commit, lists


@pytest.fixture
def open_store(redis_server, name):
    return lambda model="model": RedisStore(redis_server.url, name, model)


def client(server):
    return redis.Redis.from_url(server.url)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class TestRedis(DurableStoreContract):
    pass


class TestRedisCluster(DurableStoreContract):
    """The store is given a node that has none of the slots."""

    @pytest.fixture(scope="class")
    @classmethod
    def stranger(cls, tmp_path_factory):
        buses = [str(free_port()), str(free_port())]
        with ExitStack() as stack:
            owner, other = (
                stack.enter_context(Redis(tmp_path_factory.mktemp("node"), cluster_enabled="yes", cluster_port=bus))
                for bus in buses
            )
            client(owner).execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            client(other).execute_command("CLUSTER", "MEET", "127.0.0.1", owner.port, buses[0])
            for node in owner, other:
                wait_until(lambda node=node: b"cluster_state:ok" in client(node).execute_command("CLUSTER", "INFO"))
            yield other

    @pytest.fixture
    def open_store(self, stranger, name):
        return lambda model: RedisStore(stranger.url, name, model)


def test_lists_survive_the_splitting_of_their_buckets(open_store):
    rng, stores = random.Random(2), [open_store(), open_store()]
    keys = [rng.getrandbits(64) - 2**63 for _ in range(40_000)]
    expected = {key: [] for key in keys}
    for version, size in enumerate([30_000, 5, 9_000, 0, 40_000, 700, 12_000, 12_000, 1]):
        store, floor = rng.choice(stores), max(0, version - 4)
        postings = [(keys[int(len(keys) * rng.random() ** 3)], version << PAYLOAD_BITS | i) for i in range(size)]
        lists(store, list(dict(postings[::2])))
        assert store.commit(commit(store.head().version, postings=postings, stamp=version, floor=floor))
        for key, entry in postings:
            expected[key].append(entry)
        alive = [[entry for entry in expected[key][-POSTING_CAP:] if entry >> PAYLOAD_BITS >= floor] for key in keys]
        assert lists(rng.choice(stores), keys, floor) == alive


def test_everything_dead_is_deleted_even_where_no_key_comes_again(open_store, redis_server, name):
    store = open_store()
    rows = {table: dict.fromkeys(range(500), b"x") for table in ("records", "stories", "decisions")}
    store.commit(commit(0, postings=[(key, 1) for key in range(5000)], rows=rows, page=Page(1, 0.0, 1, b"x")))
    for version in range(1, 70):
        store.commit(commit(version, stamp=9, floor=9, keep_end=9))
    server = client(redis_server)
    assert sorted(server.keys(f"{{{name}}}:*")) == [f"{{{name}}}:{key}".encode() for key in ("head", "postings")]
    assert server.hkeys(f"{{{name}}}:postings") == [b"shape"]


def test_a_long_feed_is_delivered_up_to_the_position_and_no_further(open_store):
    store, receipts = open_store(), [Receipt("file", position) for position in range(10_000)]
    store.commit(commit(0, receipts=dict.fromkeys(receipts, b"z")))
    store.commit(commit(1, receipts={receipts[-1]: b"again"}))
    store.deliver("file", 9998)
    assert store.receipts(receipts) == [None] * 9998 + [(b"z", False), (b"again", False)]


def test_namespaces_share_nothing(open_store, redis_server, name):
    open_store().commit(commit(0, postings=[(1, 1)]))
    other = RedisStore(redis_server.url, f"{name}-other", "another model")
    assert (other.head().version, lists(other, [1])) == (0, [[]])


def test_racing_writers_lose_no_commit(open_store):
    def write(number):
        store = open_store()
        for _ in range(6):
            while not store.commit(commit(store.head().version, postings=[(7, number)])):
                pass

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(4)))
    assert sorted(lists(open_store(), [7])[0]) == sorted([*range(4)] * 6)


def test_a_turn_holds_other_writers_off(open_store):
    holder, rival = open_store(), open_store()
    lists(holder, [1]), holder.commit(commit(0))  # Compiling must not use up the lease.
    with ThreadPoolExecutor(1) as thread, holder.turn():
        attempt = thread.submit(rival.commit, commit(1))
        time.sleep(0.2)
        assert holder.commit(commit(1))
    assert attempt.result() is False


def test_a_holder_that_outlives_its_turn_blocks_nobody_and_is_fenced(open_store):
    holder, rival = open_store(), open_store()
    with holder.turn():
        assert rival.commit(commit(0))
        assert not holder.commit(commit(0))


def test_a_version_counted_again_after_a_loss_is_not_taken_for_the_first(tmp_path, caplog):
    with Redis(tmp_path) as server:
        store, other = (RedisStore(server.url, "n", "model") for _ in range(2))
        store.commit(commit(0)), store.commit(commit(1))
        client(server).flushall()
        other.commit(commit(0)), other.commit(commit(1))
        assert not store.commit(commit(2))
        assert store.commit(commit(store.head().version))
        client(server).flushall()
        assert store.head().version == 0
    assert "has lost its last 3 commits" in caplog.text


def test_a_full_server_applies_none_of_a_commit(tmp_path):
    with Redis(tmp_path) as server:
        store = RedisStore(server.url, "n", "model")
        store.commit(commit(0, receipts={Receipt("feed", 0): b"x"}))
        client(server).config_set("maxmemory", client(server).info()["used_memory"] + 2_000_000)
        large = commit(1, postings=[(1, 1)], rows={"records": dict.fromkeys(range(4000), b"x" * 1000)})
        with pytest.raises(StoreUnavailableError, match="out of memory"):
            store.commit(large)
        assert (store.head().version, lists(store, [1]), store.rows("records", [0])) == (1, [[]], [None])
        client(server).config_set("maxmemory", 1)
        store.deliver("feed", 1)
        assert store.receipts([Receipt("feed", 0)]) == [None]
        client(server).config_set("maxmemory", 0)
        assert store.commit(large)


def test_a_commit_cut_short_in_the_append_only_file_is_dropped_whole(tmp_path):
    with Redis(tmp_path) as server:
        store = RedisStore(server.url, "n", "model")
        for version in range(2):
            store.commit(commit(version, postings=[(1, version)], rows={"records": {version: b"x" * 100}}))
        server.kill()
        (log,) = server.folder.glob("*/*.incr.aof")
        log.write_bytes(log.read_bytes()[:-60])
        server.start()
        assert (store.head().version, lists(store, [1])) == (1, [[0]])
        assert store.rows("records", [0, 1]) == [b"x" * 100, None]


def test_a_commit_whose_reply_is_lost_is_an_error_and_leaves_its_receipt(redis_server, name):
    def relay(near):
        with near, socket.create_connection(("127.0.0.1", redis_server.port)) as far:
            cut = threading.Event()

            def send():
                while data := near.recv(1 << 16):
                    if b"EXEC" in data:
                        cut.set()
                    far.sendall(data)
                far.shutdown(socket.SHUT_WR)

            sender = threading.Thread(target=send)
            sender.start()
            while (data := far.recv(1 << 16)) and not cut.is_set():
                near.sendall(data)
            near.shutdown(socket.SHUT_RDWR)
            sender.join()

    with socket.create_server(("127.0.0.1", 0)) as proxy, ThreadPoolExecutor(2) as threads:
        proxy.settimeout(20)
        for _ in range(2):  # A commit uses two connections.
            threads.submit(lambda: relay(proxy.accept()[0]))
        store = RedisStore(f"redis://127.0.0.1:{proxy.getsockname()[1]}", name, "model")
        with closing(store), pytest.raises(StoreUnavailableError):
            store.commit(commit(0, receipts={Receipt("feed", 0): b"decision"}))
    assert RedisStore(redis_server.url, name, "model").receipts([Receipt("feed", 0)]) == [(b"decision", False)]


@pytest.mark.parametrize("options", [{}, {"appendfsync": "everysec"}, {"rename_command": 'CONFIG ""'}], ids=str)
def test_sync_keeps_a_commit_through_a_crash_and_then_tells_of_the_restart_once(tmp_path, options):
    with Redis(tmp_path, **options) as server:
        store = RedisStore(server.url, "n", "model")
        store.commit(commit(0))
        store.sync()
        server.kill()
        with pytest.raises(StoreUnavailableError, match=f"Redis at 127.0.0.1:{server.port}"):
            store.head()
        server.start()
        with pytest.raises(StoreUnavailableError, match="has restarted"):
            store.sync()
        store.sync()
        assert store.head().version == 1


def test_a_server_that_evicts_is_refused(tmp_path):
    with Redis(tmp_path, maxmemory_policy="allkeys-lru") as server, pytest.raises(SettingsError, match="noeviction"):
        RedisStore(server.url, "n", "model")


def test_a_server_without_an_append_only_file_is_warned_of(tmp_path, caplog):
    with Redis(tmp_path, appendonly="no") as server:
        RedisStore(server.url, "n", "model").sync()
    assert "has no append-only file" in caplog.text


def test_another_format_is_refused(open_store, redis_server, name):
    open_store().commit(commit(0))
    client(redis_server).hset(f"{{{name}}}:head", "format", 999)
    with pytest.raises(StateError, match="format"):
        open_store()


def test_passwords_are_used_and_never_shown(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with Redis(tmp_path, requirepass="right-secret", appendonly="no") as server:
        assert RedisStore(f"redis://:right-secret@127.0.0.1:{server.port}/2", "n", "model").commit(commit(0))
        for password in "wrong-secret", "bad-secret/unescaped":
            with pytest.raises(SettingsError) as refusal:
                RedisStore(f"redis://:{password}@127.0.0.1:{server.port}", "n", "model")
            assert "secret" not in str(refusal.value)
    assert "secret" not in caplog.text
