import resource

import pytest

pytest.register_assert_rewrite("support")

from support import cli, dotnet  # noqa: E402

# Programs that abort on purpose must not leave a core file each.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.fixture(scope="session", params=dotnet.MAJORS, ids=lambda major: f"net{major}")
def runtime(request):
    """Each supported runtime in turn. A missing one fails the test."""
    return dotnet.runtime(request.param)


@pytest.fixture(scope="session", params=dotnet.ALL_MAJORS, ids=lambda major: f"net{major}")
def any_runtime(request):
    """Like `runtime`, and also .NET 11."""
    return dotnet.runtime(request.param)


@pytest.fixture(scope="session", autouse=True)
def _scratch_root(tmp_path_factory):
    cli.scratch_root = tmp_path_factory.mktemp("recordings")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        usual = item.get_closest_marker("mostly_on")
        if not usual:
            continue
        params = item.callspec.params
        if params.get("runtime", params.get("any_runtime")) not in usual.args:
            item.add_marker(pytest.mark.full)
