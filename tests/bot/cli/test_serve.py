import socket
import subprocess

import httpx
import pytest

from bot.web.server import address
from tests.samples import HATEFUL
from tests.support.serving import SERVE, serving


def test_serve_stores_and_logs_nothing_and_stops_cleanly(tmp_path):
    with serving(DATA_DIR=tmp_path / "data", HTTP__REQUESTS_PER_MINUTE=1) as served:

        def predict(**headers):
            return httpx.post(f"{served.url}/predict", json={"text": HATEFUL[0]}, headers=headers)

        assert predict().json()["result"] == "Hate speech"
        # Behind a proxy, the client is the address that the proxy added last.
        chains = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1"]
        assert [predict(**{"X-Forwarded-For": chain}).status_code for chain in chains] == [200, 200, 429]
        with socket.create_connection(("127.0.0.1", httpx.URL(served.url).port)) as leaver:
            leaver.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        assert predict().status_code == 200
        assert served.stop() == ""
        assert served.process.returncode == 0
    assert not (tmp_path / "data").exists()


def test_a_taken_port_gives_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = subprocess.run([*SERVE, "--port", str(port)], capture_output=True, text=True, timeout=120)
    line = f"Error: port {port} on 127.0.0.1 is taken by another program. Set --port to another.\n"
    assert (run.returncode, run.stdout, run.stderr) == (1, "", line)


@pytest.mark.parametrize(
    ("host", "url"),
    [("0.0.0.0", "http://127.0.0.1:1"), ("::", "http://[::1]:1"), ("localhost", "http://localhost:1")],
)
def test_the_printed_address_opens_in_a_browser(host, url):
    assert address(host, 1) == url
