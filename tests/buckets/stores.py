"""The object stores that the tests run against.

moto always takes part. Each of the others does if a variable names its program: $MINIO,
$AZURITE for `azurite-blob`, and $FAKE_GCS for `fake-gcs-server`.
"""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import boto3

KEY_ID = "szl-test-key"
SECRET = "szl-test-secret"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Store:
    scheme: str
    is_faithful = True  # It takes uploads, and tells of a missing bucket, as its service does.

    def __init__(self, folder: Path):
        self.port = free_port()
        self.endpoint = f"http://127.0.0.1:{self.port}"
        self.process = subprocess.Popen(
            self.command(),
            cwd=folder,
            env=os.environ | {"MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": SECRET},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    self.connect()
                    return
            time.sleep(0.05)
        raise RuntimeError(f"{self.command()} has exited")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def command(self) -> list[str]:
        raise NotImplementedError

    def connect(self) -> None:
        """Makes the client that the tests write with, which has nothing in common with szl's."""

    def settings(self, endpoint: str) -> dict[str, str]:
        raise NotImplementedError

    def create(self, bucket: str) -> None:
        raise NotImplementedError

    def put(self, bucket: str, key: str, content: bytes, encoding: str = "") -> None:
        raise NotImplementedError


class Moto(Store):
    scheme = "s3"

    def command(self) -> list[str]:
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]

    def connect(self) -> None:
        self.client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=self.endpoint,
            aws_access_key_id=KEY_ID,
            aws_secret_access_key=SECRET,
        )

    def settings(self, endpoint: str) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }

    def create(self, bucket: str) -> None:
        self.client.create_bucket(Bucket=bucket)

    def put(self, bucket: str, key: str, content: bytes, encoding: str = "") -> None:
        headers = {"ContentEncoding": encoding} if encoding else {}
        self.client.put_object(Bucket=bucket, Key=key, Body=content, **headers)


class Minio(Moto):
    def command(self) -> list[str]:
        console = f"--console-address=127.0.0.1:{free_port()}"
        return [os.environ["MINIO"], "server", f"--address=127.0.0.1:{self.port}", console, "."]


class Azurite(Store):
    scheme = "az"
    # The account that every Azurite has, as Microsoft documents it.
    ACCOUNT = (
        "AccountName=devstoreaccount1;AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2"
        "UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
    )

    def command(self) -> list[str]:
        flags = ["--inMemoryPersistence", "--skipApiVersionCheck", "--disableTelemetry", "--silent"]
        return [os.environ["AZURITE"], "--blobHost=127.0.0.1", f"--blobPort={self.port}", *flags]

    def connect(self) -> None:
        from azure.storage.blob import BlobServiceClient

        (text,) = self.settings(self.endpoint).values()
        self.client = BlobServiceClient.from_connection_string(text)

    def settings(self, endpoint: str) -> dict[str, str]:
        text = f"{self.ACCOUNT};BlobEndpoint={endpoint}/devstoreaccount1"
        return {"AZURE_STORAGE_CONNECTION_STRING": text}

    def create(self, bucket: str) -> None:
        self.client.create_container(bucket)

    def put(self, bucket: str, key: str, content: bytes, encoding: str = "") -> None:
        from azure.storage.blob import ContentSettings

        headers = ContentSettings(content_encoding=encoding or None)
        blob = self.client.get_blob_client(bucket, key)
        blob.upload_blob(content, overwrite=True, content_settings=headers)


class FakeGcs(Store):
    scheme = "gs"
    is_faithful = False

    def command(self) -> list[str]:
        flags = ["-scheme=http", "-backend=memory", "-host=127.0.0.1", "-public-host=127.0.0.1"]
        return [os.environ["FAKE_GCS"], f"-port={self.port}", *flags]

    def settings(self, endpoint: str) -> dict[str, str]:
        return {"STORAGE_EMULATOR_HOST": endpoint}

    def post(self, path: str, content: bytes) -> None:
        urlopen(Request(self.endpoint + path, content, method="POST")).close()

    def create(self, bucket: str) -> None:
        self.post("/storage/v1/b", json.dumps({"name": bucket}).encode())

    def put(self, bucket: str, key: str, content: bytes, encoding: str = "") -> None:
        query = urlencode({"uploadType": "media", "name": key, "contentEncoding": encoding})
        self.post(f"/upload/storage/v1/b/{bucket}/o?{query}", content)


OPTIONAL = {"MINIO": Minio, "AZURITE": Azurite, "FAKE_GCS": FakeGcs}
STORES = [Moto, *(store for variable, store in OPTIONAL.items() if os.environ.get(variable))]
