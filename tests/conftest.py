import os
from pathlib import Path

import pytest

import mmdialog


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MMDIALOG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def registry():
    return mmdialog.load_registry()


@pytest.fixture(scope="session")
def real_data():
    """The folder of third-party data sets, which the project may not ship."""
    if not (folder := os.environ.get("MMDIALOG_TEST_DATA")):
        pytest.skip("MMDIALOG_TEST_DATA is not set")
    return Path(folder).resolve()
