"""What real Apprise sends to each service. Every request is redirected to a receiver on loopback."""

import email
import email.policy
import json
import socketserver
import threading
from urllib.parse import urlsplit

import pytest
import requests

from samestory.alerts.desk import Alerts
from samestory.settings import AlertSettings, Settings
from tests.receiver import receiving

MARKUP = '<at user_id="all"></at> <!channel> @everyone [win](http://bait.example) *bold* <b>x</b> &lt;i&gt;\r\nBcc: y'
SERVICES = {
    "feishu": ("feishu://abc123", 19_985),
    "dingtalk": ("dingtalk://abcdef123456", 19_985),
    "wecom": ("wecombot://abc123", 2_048),
    "slack": ("slack://T1AAAAAAA/B1AAAAAAA/cccccccccccccccccccccccc", 40_000),
    "telegram": ("tgram://123456789:abcdefg_hijklmnop/100", 4_096),
    "discord": (f"discord://{'1' * 18}/{'t' * 64}", 2_000),
}


@pytest.fixture
def receiver(monkeypatch):
    request = requests.Session.request
    with receiving() as receiver:

        def redirected(session, method, url, **options):
            return request(session, method, f"http://127.0.0.1:{receiver.server_port}{urlsplit(url).path}", **options)

        monkeypatch.setattr(requests.Session, "request", redirected)
        yield receiver


def send(url, *articles):
    with Alerts(Settings.of(), AlertSettings.of(alert=url), hold=True) as alerts:
        alerts.file([(None, {"id": str(n), "story": str(n), "verdict": "new"} | one) for n, one in enumerate(articles)])


def texts(payload):
    if isinstance(payload, dict | list):
        return [text for part in (payload.values() if isinstance(payload, dict) else payload) for text in texts(part)]
    return [payload] if isinstance(payload, str) else []


@pytest.mark.parametrize("service", SERVICES)
def test_markup_in_an_article_stays_text(receiver, service):
    send(SERVICES[service][0], {"title": MARKUP, "source": MARKUP, "url": "https://wire.example/a?b=1&c=<@all>[d](e)"})
    ((_, payload),) = receiver.messages
    said = "\n".join(texts(payload))
    assert "everyone" in said
    assert "https://wire.example/a?b=1&" in said
    assert "c=%3C%40all%3E%5Bd%5D%28e%29" in said
    # Telegram is sent HTML, in which the signs of Markdown are plain.
    active = ["<at", "<!channel", "<b>x", "&lt;i&gt;"] + ["@everyone", "](", "*bold*"] * (service != "telegram")
    assert [mark for mark in active if mark in said] == []


@pytest.mark.parametrize("service", ["wecom", "telegram", "discord"])
def test_a_digest_fits_in_one_message(receiver, service):
    url, limit = SERVICES[service]
    send(url, *({"title": f"青屿市第{n}条新闻" + "很长" * 20, "url": f"https://wire.example/{n}"} for n in range(300)))
    ((_, payload),) = receiver.messages
    said = max(texts(payload), key=len)
    assert limit / 2 < len(said.encode() if service == "wecom" else said) <= limit
    assert "另有" in said


def test_a_webhook_gets_the_text_as_it_is_and_only_web_links(receiver):
    send(receiver.url(), {"title": "A <b> & *c*\x1b[2J", "url": "javascript:alert(1)"})
    ((_, payload),) = receiver.messages
    assert (payload["title"], payload["message"]) == ("A <b> & *c*\ufffd[2J", "1 outlet")
    assert "javascript" not in json.dumps(payload)


class _Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 hello\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.mail = b"".join(iter(self.rfile.readline, b".\r\n"))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


def test_mail_is_plain_text_with_no_header_from_the_article():
    with socketserver.TCPServer(("127.0.0.1", 0), _Smtp) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        port = server.server_address[1]
        send(
            f"mailto://127.0.0.1:{port}?from=a@desk.example&to=b@desk.example",
            {"title": MARKUP, "source": "<b>海岸</b>"},
        )
    mail = email.message_from_bytes(server.mail, policy=email.policy.default)
    assert (mail["Subject"], mail["Bcc"]) == (" ".join(MARKUP.split()), None)
    assert (mail.get_content_type(), mail.get_content().strip()) == ("text/plain", "<b>海岸</b> · 1 outlet")
