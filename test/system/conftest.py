import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import Daemon


@pytest.fixture
def make_daemon(tmp_path):
    """Makes daemons without starting them. Any that runs at the end must stop cleanly."""
    with contextlib.ExitStack() as cleanup:
        def finish(daemon):
            process = daemon.process
            try:
                if process:
                    daemon.stop()
            finally:
                if process:
                    process.kill()
            log = daemon.log if daemon.log_file.exists() else ""
            assert "Sanitizer" not in log and "runtime error" not in log, log

        def make(config):
            # A tmpfs, as in a real installation.
            runtime_dir = tempfile.mkdtemp(
                prefix="admitd-test-", dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None)
            cleanup.callback(shutil.rmtree, runtime_dir)
            daemon = Daemon(Path(tempfile.mkdtemp(dir=tmp_path)), Path(runtime_dir), config)
            cleanup.callback(finish, daemon)
            return daemon

        yield make


@pytest.fixture
def start_daemon(make_daemon):
    return lambda config, **options: make_daemon(config).start(**options)
