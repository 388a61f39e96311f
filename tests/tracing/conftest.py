import pytest

from samestory import Archive, Detector


@pytest.fixture(scope="session")
def reader():
    with Detector() as detector:
        yield detector


@pytest.fixture
def archive_of(reader):
    def make(*records, path=None):
        archive = Archive(path, reader)
        archive.add(records)
        return archive

    return make
