"""Against a server on the loopback interface only."""

import hashlib
import io
import random
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from figtrack import InputError, load_dataset
from figtrack.datasets import download as downloading
from figtrack.datasets.davis import Davis2016, Davis2017
from figtrack.datasets.download import download
from figtrack.datasets.layout import Source
from support import contents, davis_tree, figtrack


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.resumes else 0
        server.requests += 1
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(server.body) - start))
        self.end_headers()
        sent = server.body[start : server.cuts.pop(0) if server.cuts else server.cut_at]
        server.sent += len(sent)
        self.wfile.write(sent)

    def log_message(self, *_):
        pass


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(str(name), data)
    return buffer.getvalue()


@pytest.fixture
def server(tmp_path, monkeypatch):
    (davis_tree(tmp_path / "source/DAVIS") / "padding").write_bytes(random.Random(0).randbytes(1_000_000))
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.body, served.cut_at, served.requests = zipped(contents(tmp_path / "source")), None, 0
        served.cuts, served.resumes, served.sent = [], True, 0
        monkeypatch.setattr(downloading, "PAUSES", (0, 0))
        monkeypatch.setattr(Davis2017, "source", Source("http://127.0.0.1:1/"))
        served.address = f"http://127.0.0.1:{served.server_port}/data.zip"
        checksum = f"md5:{hashlib.md5(served.body).hexdigest()}"
        monkeypatch.setattr(Davis2016, "source", Source(served.address, checksum=checksum, licence="CC BY-NC 4.0"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


def test_it_downloads_once_and_names_the_licence(server, tmp_path, capsys):
    assert download("davis", tmp_path / "data") == download("davis", tmp_path / "data") == tmp_path / "data/DAVIS"
    assert (len(load_dataset("davis", tmp_path / "data")), server.requests) == (2, 1)
    assert "CC BY-NC 4.0" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["davis", "davis2017"])  # with a checksum, and without
def test_an_interrupted_download_never_looks_complete(name, server, tmp_path):
    server.cut_at = 2000
    with pytest.raises(InputError, match="Could not download"):
        download(name, tmp_path / "data", server.address)
    with pytest.raises(InputError, match="not found"):
        load_dataset(name, tmp_path / "data")
    server.cut_at = None
    davis_tree(tmp_path / "data/.download/unpacked/DAVIS", ["bear"])  # as a killed process would leave it
    download(name, tmp_path / "data", server.address)
    assert len(load_dataset(name, tmp_path / "data", "all")) == 2


@pytest.mark.parametrize("resumes", [True, False])
def test_a_dropped_download_is_tried_again_from_where_it_stopped(resumes, server, tmp_path):
    server.cuts, server.resumes = [500_000, 950_000], resumes
    download("davis", tmp_path / "data")
    assert (len(load_dataset("davis", tmp_path / "data")), server.requests) == (2, 3)
    assert (server.sent < 1.1 * len(server.body)) == resumes


def test_what_has_arrived_outlasts_the_command(server, tmp_path):
    server.cut_at = 950_000
    with pytest.raises(InputError, match="again to go on"):
        download("davis", tmp_path / "data")
    server.cut_at, server.sent = None, 0
    download("davis", tmp_path / "data")
    assert server.sent < 0.2 * len(server.body)
    assert not (tmp_path / "data/.download").exists()


def test_a_wrong_checksum_is_refused(server, tmp_path):
    server.body += b"x"
    with pytest.raises(InputError, match="hash"):
        download("davis", tmp_path / "data")


@pytest.mark.parametrize("entry", ["../../../escaped", "/escaped", "..\\escaped"])
def test_an_entry_outside_the_folder_is_refused(entry, server, tmp_path):
    server.body = zipped({entry: b""})
    with pytest.raises(InputError, match="outside its folder"):
        download("segtrackv2", tmp_path / "data", server.address)
    assert not list(tmp_path.rglob("*escaped"))


def test_offline_the_message_gives_the_address_and_the_folder(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}/data.zip"
        done = figtrack("data", "download", "davis", "--root", "here", "--url", address, status=2, no_proxy="127.0.0.1")
    assert f"DAVIS-data.zip and unpack it into {tmp_path / 'here'}" in done.stderr


def test_eval_downloads_what_is_missing(server, tmp_path):
    from figtrack.cli.evaluation import evaluate

    evaluate(dataset="davis", root=tmp_path / "data", trackers="static", download=True)
    assert (tmp_path / "results/runs/davis/box/static/masks/dog/00004.png").exists()
