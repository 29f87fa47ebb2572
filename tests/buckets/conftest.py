import os
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path

import pytest
from proxy import Reply, Server, forwarding_to
from stores import STORES, Moto, Store


def pytest_configure() -> None:
    links = subprocess.check_output(["ip", "-oneline", "link", "show", "up"], text=True)
    if len(links.splitlines()) != 1:
        pytest.exit("start these tests with run.sh, which takes away the network", 2)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("AWS_", "AZURE_", "GOOGLE_")):
            del os.environ[name]


class Szl:
    """Runs the command in a scratch folder, with no settings but those in `env`."""

    def __init__(self, folder: Path, metadata: Server):
        self.folder = folder
        self.metadata = metadata
        host = metadata.url.removeprefix("http://")
        kept = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS")
        self.env = {name: os.environ[name] for name in kept if name in os.environ} | {
            "HOME": str(folder),
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": metadata.url,
            "GCE_METADATA_HOST": host,
            "GCE_METADATA_IP": host,
            "IDENTITY_ENDPOINT": metadata.url,
        }

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [os.environ["SZL"], *arguments],
            cwd=self.folder,
            env=self.env,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, *arguments: str) -> tuple[int, str, str]:
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate(timeout=120)
            finally:
                process.kill()
        return process.returncode, output, errors

    def __call__(self, *arguments: str) -> str:
        status, output, errors = self.run(*arguments)
        assert status == 0, errors
        return output

    def error(self, *arguments: str) -> str:
        status, output, errors = self.run(*arguments)
        assert status > 0 and not output, output
        return errors

    def rows(self, query: str, *arguments: str) -> list[str]:
        return self("query", query, "--output_format=csv", *arguments).splitlines()[1:]

    def count(self, *arguments: str) -> int:
        return int(*self.rows("count", *arguments))


class Bucket:
    """A new bucket, which szl reaches through `proxy`."""

    def __init__(self, store: Store, proxy: Server):
        self.store = store
        self.proxy = proxy
        self.name = f"b{uuid.uuid4().hex[:8]}"
        self.url = f"{store.scheme}://{self.name}"
        store.create(self.name)

    def put(self, key: str, content: bytes, encoding: str = "") -> str:
        self.store.put(self.name, key, content, encoding)
        return f"{self.url}/{key}"


@pytest.fixture
def szl(tmp_path: Path) -> Iterator[Szl]:
    with Server(lambda _: Reply(404)) as metadata:
        yield Szl(tmp_path, metadata)


@pytest.fixture(scope="session")
def running_stores() -> Iterator[dict[type[Store], Store]]:
    stores: dict[type[Store], Store] = {}
    yield stores
    for store in stores.values():
        store.close()


def new_bucket(kind: type[Store], request: pytest.FixtureRequest) -> Iterator[Bucket]:
    stores = request.getfixturevalue("running_stores")
    if kind not in stores:
        stores[kind] = kind(request.getfixturevalue("tmp_path_factory").mktemp("store"))
    with Server(forwarding_to(stores[kind].port)) as proxy:
        request.getfixturevalue("szl").env |= stores[kind].settings(proxy.url)
        yield Bucket(stores[kind], proxy)


@pytest.fixture(params=STORES)
def bucket(request: pytest.FixtureRequest) -> Iterator[Bucket]:
    """One in each store."""
    yield from new_bucket(request.param, request)


@pytest.fixture(params=[store for store in STORES if store.is_faithful])
def faithful(request: pytest.FixtureRequest) -> Iterator[Bucket]:
    """One in each store that can be written to."""
    yield from new_bucket(request.param, request)


@pytest.fixture
def s3(request: pytest.FixtureRequest) -> Iterator[Bucket]:
    """For what does not depend on the store."""
    yield from new_bucket(Moto, request)
