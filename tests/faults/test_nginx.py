"""The deployment page, followed: the shipped nginx configuration with TLS, on loopback."""

import re
import socket
import subprocess
import time
from html import unescape

import pytest
import requests
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value

from tests.faults.conftest import new_conference
from tests.faults.steps import wait_for_import
from tests.operations import inside
from tests.operations.services import Service, program
from tests.paths import CHECKOUT
from tests.servers import eventually, free_port


class Nginx(Service):
    def __init__(self):
        self._program = program("nginx")
        super().__init__()
        self.folder.chmod(0o711)  # Its workers spool uploads here, under another account.
        self.url, self.plain_port = f"https://localhost:{self.port}", free_port()
        self.certificate = str(self.folder / "fullchain.pem")
        request = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem"
        name = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
        command = [program("openssl"), *request.split(), *name.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def in_front_of(self, server):
        site = (CHECKOUT / "deploy/nginx.conf").read_text()
        for shipped, ours in {
            "/etc/letsencrypt/live/rank.example.org": self.folder,
            "/var/log/nginx": self.folder,
            "https://rank.example.org": self.url,
            "rank.example.org": "localhost",
            "127.0.0.1:8000": f"127.0.0.1:{server.port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
        }.items():
            assert shipped in site
            site = site.replace(shipped, str(ours))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spools = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; pid nginx.pid; error_log error.log info; events {}\n"
            f"http {{ access_log access.log; {spools}\n{site} }}"
        )
        return self

    def start(self):
        self.launch(self._program, "-p", self.folder, "-e", "error.log", "-c", "nginx.conf")

    def crash(self):
        self.process.terminate()
        self.process.wait()

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def logs(self):
        return "".join(file.read_text() for file in self.folder.glob("*.log"))


class Visitor(requests.Session):
    def __init__(self, nginx):
        super().__init__()
        self.trust_env, self.verify = False, nginx.certificate
        self.headers["Origin"] = nginx.url

    def fill_in(self, page, files=None, **fields):
        hidden = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page.text)
        data = {name: unescape(value) for name, value in hidden} | fields
        reply = self.post(page.url, data, files=files)
        assert reply.status_code == 200, reply.text
        return reply

    def follow(self, link):
        return self.fill_in(self.get(link))


@pytest.fixture
def deployed(install, set_up, mail_server):
    nginx = Nginx()
    settings = {
        "OPENRANK_URL": nginx.url,
        "EMAIL_URL": f"smtp://127.0.0.1:{mail_server.port}",
        "REQUESTS_CA_BUNDLE": nginx.certificate,
    }
    with install(set_up, **settings) as server, nginx.in_front_of(server):
        yield server.start(), nginx


def test_a_conference_runs_behind_nginx_and_no_log_holds_a_link(deployed, mail_server):
    server, nginx = deployed
    slug = new_conference(server, authors=1)
    address = f"organizer@{slug}.example.org"
    server.succeed("reset-second-factor", address)
    staff_link = server.succeed("add-organizer", address).strip()

    with Visitor(nginx) as organizer:
        organizer.follow(staff_link)
        set_up_page = organizer.get(f"{nginx.url}/admin/{slug}/imports/")
        secret = re.search(r"\b[A-Z2-7]{32}\b", set_up_page.text)[0]
        code = format_hotp_value(hotp_value(secret, int(time.time()) // 30))
        organizer.fill_in(set_up_page, code=code)
        reviews = inside.reviews_file(slug, authors=1, lowest=1).splitlines()
        wide = "\n".join([f"{reviews[0]},text", *(f"{r},{'x' * 400_000}" for r in reviews[1:])])
        upload = organizer.fill_in(
            organizer.get(f"{nginx.url}/admin/{slug}/imports/"),
            files={"files": ("reviews.csv", wide)},
            phase="pre_rebuttal",
        )
        wait_for_import(server, slug, int(upload.url.split("/")[-2]), "preview")
        assert all(cookie.secure for cookie in organizer.cookies)

    server.call(inside.invite, slug)
    (invitation,) = eventually(lambda: mail_server.to(f"{slug}-author0"))
    links = re.findall(
        r"https://\S+/(?:link|opt-out)/[^\s/]+/", invitation.get_body("plain").get_content()
    )
    author_link = next(link for link in links if "/link/" in link)
    with Visitor(nginx) as author:
        assert [author.get(link).status_code for link in links] == [200, 200]
        ranks = {f"rank_{slug}-paper{n}": 3 - n for n in range(3)}
        receipt = author.fill_in(author.follow(author_link), consent="on", **ranks)
        assert "max-age" in receipt.headers["Strict-Transport-Security"]
        assert [*server.call(inside.rankings, slug).values()] == [
            [[f"{slug}-paper{n}"] for n in (2, 1, 0)]
        ]

        server.wait_for_worker()
        assert [line[:2] for line in server.succeed("doctor").splitlines()] == ["ok"] * 6
        assert "no valid certificate" in server.run("doctor", REQUESTS_CA_BUNDLE="").stdout

        plain = author_link.replace(nginx.url, f"http://localhost:{nginx.plain_port}")
        assert author.get(plain).url == author_link
        assert author.post(author_link, bytes(2**21 + 1)).status_code == 413
        server.stop()
        assert [author.get(link).status_code for link in links] == [502, 502]

    eventually(lambda: "GET /opt-out/[hidden] 502" in nginx.logs())
    tokens = [link.split("/")[-2] for link in (staff_link, *links)]
    assert [token for token in tokens if token in nginx.logs() + server.log()] == []
