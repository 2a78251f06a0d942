import pytest

from tests.integrations.platforms import Doccano, LabelStudio


def running(kind, tmp_path_factory):
    platform = kind(tmp_path_factory.mktemp(kind.kind))
    try:
        platform.prepare()
        yield platform
    finally:
        for process in platform.processes:
            process.kill()


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    yield from running(LabelStudio, tmp_path_factory)


@pytest.fixture(scope="session")
def doccano(tmp_path_factory):
    yield from running(Doccano, tmp_path_factory)
