import resource

import pytest

pytest.register_assert_rewrite("support")

from support import cli, dotnet  # noqa: E402
from support.browser import chromium  # noqa: E402

# Programs that abort on purpose must not leave a core file each.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.fixture(scope="session", params=dotnet.MAJORS, ids=lambda major: f"net{major}")
def runtime(request):
    """Each supported runtime in turn. A missing one fails the test."""
    return dotnet.runtime(request.param)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="session", autouse=True)
def _scratch_root(tmp_path_factory):
    cli.scratch_root = tmp_path_factory.mktemp("recordings")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        major = item.callspec.params.get("runtime") if hasattr(item, "callspec") else None
        marker = item.get_closest_marker("mostly_on")
        assert major or not marker, f"{item.nodeid} is marked mostly_on, but takes no runtime"
        if major and major not in (marker.args if marker else dotnet.USUAL_MAJORS):
            item.add_marker(pytest.mark.full)
