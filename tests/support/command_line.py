"""The real command line, called without the cost of a new process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from fusionmetrics.cli import main


class Called(NamedTuple):
    status: int
    out: str
    err: str


def call(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return Called(stopped.value.code, out.getvalue(), err.getvalue())


def refusal(*arguments):
    """The one message with which the command is refused."""
    status, out, err = call(*arguments)
    errors = [line for line in err.splitlines() if line.startswith("Error: ")]
    assert (status, out, len(errors)) == (2, "", 1), err
    assert "Traceback" not in err
    return errors[0]
