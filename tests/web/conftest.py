import pytest

from tests.serving import MORNING, serving


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture(scope="session")
def morning():
    """For tests that only read."""
    with serving() as site:
        site.decisions = site.write("/articles", MORNING)
        yield site
