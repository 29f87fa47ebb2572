"""Credentials, endpoints, and the messages for what is missing."""

import json

import pytest
from proxy import Reply, Server, in_ranges
from stores import SECRET

STAMP = {"etag": '"1"', "last-modified": "Fri, 14 Mar 2025 10:00:00 GMT"}


@pytest.fixture
def cloud():
    """It has every object, for everybody."""
    with Server(lambda request: in_ranges(request, b"x\n", STAMP)) as server:
        yield server


def signature(szl, cloud, url="s3://logs/a"):
    assert szl.count(url) == 1
    return cloud.requests[-1].headers.get("authorization", "")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("{}/nothing", "there is no such object or prefix"),
        ("{}/nothing/", "no object has that prefix"),
        ("{}/*.gz", "no object matches"),
        ("{}-other/", "there is no such bucket"),
    ],
)
def test_missing(szl, bucket, path, cause):
    if "bucket" in cause and not bucket.store.is_faithful:
        pytest.skip("this server fails for a missing bucket")
    errors = szl.error("query", "count", path.format(bucket.url))
    assert cause in errors and bucket.url in errors


def test_denial_does_not_quote_the_reply(szl, s3):
    body = f"<Error><Code>AccessDenied</Code><Message>{SECRET}</Message></Error>"
    s3.proxy.answer = lambda _: Reply(403, body.encode())
    errors = szl.error("query", "count", f"{s3.url}/a")
    assert f"{s3.url}/a: access is denied (403 AccessDenied)" in errors and SECRET not in errors


def move_to_ireland(proxy):
    forward, moved = proxy.answer, Reply(301, headers={"x-amz-bucket-region": "eu-west-1"})
    proxy.answer = lambda it: forward(it) if "eu-west-1" in it.headers["authorization"] else moved


def test_wrong_region_is_named(szl, s3):
    move_to_ireland(s3.proxy)
    szl.env["AWS_REGION"] = "us-west-2"
    assert "is in the region eu-west-1, not us-west-2" in szl.error("query", "count", s3.url)


def test_region_is_found_if_none_is_set(szl, s3):
    s3.put("a", b"x\n")
    move_to_ireland(s3.proxy)
    assert szl.count(s3.url) == 1


@pytest.mark.parametrize("url", ["s3://key:hun/ter2@logs/a", "az://logs/a?sv=1&sig=hunter2"])
def test_secrets_in_a_buckets_url_are_refused(szl, url):
    errors = szl.error("query", "count", url)
    assert "go in the environment" in errors and "ter2" not in errors


def test_aws_profile(szl, cloud):
    config = f"[profile work]\nregion = eu-north-1\nendpoint_url = {cloud.url}\n"
    write(szl.folder / ".aws/config", config + "s3 =\n  max_concurrent_requests = 4\n")
    keys = "[{0}]\naws_access_key_id = {0}-id\naws_secret_access_key = s\n"
    write(szl.folder / ".aws/credentials", keys.format("default") + keys.format("work"))
    szl.env["AWS_PROFILE"] = "work"
    assert "=work-id/" in signature(szl, cloud) and "/eu-north-1/" in signature(szl, cloud)
    szl.env |= {"AWS_ACCESS_KEY_ID": "variable-id", "AWS_SECRET_ACCESS_KEY": "s"}
    assert "=variable-id/" in signature(szl, cloud)
    szl.env["AWS_PROFILE"] = "wrok"
    assert "there is no AWS profile `wrok`" in szl.error("query", "count", "s3://logs/a")


def test_aws_endpoint_of_a_service(szl, cloud):
    write(
        szl.folder / ".aws/config",
        "[default]\naws_access_key_id = id\naws_secret_access_key = s\nservices = own\n"
        f"[services own]\ns3 =\n  endpoint_url = {cloud.url}\n"
        f"sts =\n  endpoint_url = {szl.metadata.url}\n",
    )
    assert "=id/" in signature(szl, cloud)


@pytest.mark.parametrize("setting", ["credential_process = aws x", "sso_session = work"])
def test_aws_credentials_from_a_command(szl, cloud, setting):
    keys = json.dumps({"Version": 1, "AccessKeyId": "made-id", "SecretAccessKey": "s"})
    write(szl.folder / "bin/aws", f"#!/bin/sh\necho '{keys}'\n")
    (szl.folder / "bin/aws").chmod(0o755)
    write(szl.folder / ".aws/config", f"[default]\n{setting}\n")
    szl.env |= {"AWS_ENDPOINT_URL": cloud.url, "PATH": f"{szl.folder}/bin"}
    assert "=made-id/" in signature(szl, cloud)
    (szl.folder / "bin/aws").write_text("#!/bin/sh\nexit 1\n")
    assert "gave none for the profile `default`" in szl.error("query", "count", "s3://logs/a")


def endpoints(url):
    return {
        "AWS_ENDPOINT_URL": url,
        "GOOGLE_BASE_URL": url,
        "AZURE_STORAGE_SERVICE_ENDPOINT": url,
        "AZURE_STORAGE_ACCOUNT": "account",
    }


@pytest.mark.parametrize("scheme", ["s3", "gs", "az"])
def test_public_bucket_needs_no_credentials(szl, cloud, scheme):
    szl.env |= endpoints(cloud.url)
    assert signature(szl, cloud, f"{scheme}://logs/a") == ""
    cloud.answer = lambda _: Reply(403)
    assert "no credentials were found" in szl.error("query", "count", f"{scheme}://logs/a")


@pytest.mark.parametrize("scheme", ["s3", "gs", "az"])
def test_credentials_from_a_metadata_server(szl, cloud, scheme):
    credentials = {"AccessKeyId": "of-machine", "SecretAccessKey": "s", "Token": "t"}
    credentials |= {"Expiration": "2200-01-01T00:00:00Z", "access_token": "of-machine"}
    credentials |= {"expires_in": 3600, "expires_on": "7258118400"}
    szl.metadata.answer = lambda request: Reply(
        200,
        b"role"
        if request.target.endswith(("api/token", "/"))
        else json.dumps(credentials).encode(),
    )
    szl.env |= endpoints(cloud.url)
    assert "of-machine" in signature(szl, cloud, f"{scheme}://logs/a")


def test_google_is_asked_for_the_stored_bytes(szl, cloud):
    szl.env |= endpoints(cloud.url) | {"CLOUDSDK_AUTH_ACCESS_TOKEN": "token"}
    assert signature(szl, cloud, "gs://logs/a") == "Bearer token"
    assert all(request.headers["accept-encoding"] == "gzip" for request in cloud.requests)


def test_azure_signature_stays_secret(szl, cloud):
    szl.env |= endpoints(cloud.url) | {"AZURE_STORAGE_SAS_TOKEN": "sv=1&sig=hunter2"}
    assert szl.count("az://logs/a") == 1
    assert "sig=hunter2" in cloud.requests[-1].target
    cloud.answer = lambda request: Reply(403, request.target.encode())
    assert "hunter2" not in szl.error("query", "count", "az://logs/a")
