import sqlite3
from contextlib import closing

import pytest

from samestory.errors import StateError
from samestory.store.memory import MemoryStore
from samestory.store.sqlite import SqliteStore
from tests.store_contract import DurableStoreContract, StoreContract


class TestMemory(StoreContract):
    @pytest.fixture
    def open_store(self):
        return lambda model: MemoryStore()


class TestStateFile(DurableStoreContract):
    @pytest.fixture
    def open_store(self, tmp_path):
        return lambda model: SqliteStore(tmp_path / "state.db", model, keep_seconds=3600)

    def test_a_file_of_another_kind_is_refused_and_left_alone(self, open_store, tmp_path):
        (tmp_path / "state.db").write_text('{"title": "An article, given as the state by mistake"}')
        with pytest.raises(StateError, match=r"state.db as a state file"):
            open_store("model")
        assert "by mistake" in (tmp_path / "state.db").read_text()

    def test_another_program_s_database_is_refused(self, open_store, tmp_path):
        with closing(sqlite3.connect(tmp_path / "state.db")) as db:
            db.execute("CREATE TABLE invoices (total)")
        with pytest.raises(StateError, match="not a samestory state file"):
            open_store("model")

    def test_a_later_format_is_refused(self, open_store, tmp_path):
        open_store("model").close()
        with closing(sqlite3.connect(tmp_path / "state.db")) as db:
            db.execute("PRAGMA user_version = 99")
        with pytest.raises(StateError, match="format 99"):
            open_store("model")
