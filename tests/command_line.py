"""The command line, called in this process where that shows as much, since a new one takes a second to start."""

import io
import json
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

from samestory.cli import main

SAMESTORY = (sys.executable, "-m", "samestory")
DEMO = Path(__file__).parents[1] / "examples" / "news.jsonl"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.status == 0, self.err
        return parsed(self.out)


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def samestory(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with (
        patch.object(sys, "argv", ["samestory", *map(str, arguments)]),
        patch.object(signal, "signal"),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return Result(ending.value.code or 0, out.buffer.getvalue().decode(), err.getvalue())
