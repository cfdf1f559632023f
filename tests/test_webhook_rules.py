"""Where a webhook may lead, and how it is signed. Nothing here connects or looks up a name."""

from ipaddress import ip_network

from reports.alerts.destinations import PRIVATE, fault_of, is_allowed
from reports.alerts.sending import signed_headers

PUBLIC = "8.8.8.8 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"
NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 192.0.0.192 198.18.0.1
    168.63.129.16 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff0e::1 ::10.0.0.1
    ::ffff:127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


def test_only_public_addresses_and_the_allowed_networks_pass():
    every = [*PUBLIC.split(), *NOT_PUBLIC.split()]
    assert [each for each in every if is_allowed(each, [])] == PUBLIC.split()
    allowed = [ip_network("10.1.0.0/16")]
    assert [each for each in every if is_allowed(each, allowed)] == [*PUBLIC.split(), "10.1.2.3"]


def test_a_url_that_can_never_work_is_refused_at_once():
    hosts = "localhost a.LOCALHOST. 127.1 2130706433 0x7f.0.0.1 [::1]:80 10.0.0.1."
    assert {fault_of(f"http://{host}/", []) for host in hosts.split()} == {PRIVATE}
    broken = [
        "ftp://a.org",
        "a.org",
        "http://",
        "http://[",
        "http://a..org",
        "http://a.org:x",
        "http://u:p@a.org",
    ]
    broken += ["http://a.org/\r\nX: y", "http://a.org/é", "http://a.org\\@b.org", "http://a.org:0"]
    assert [url for url in broken if fault_of(url, []) in (None, PRIVATE)] == []
    assert fault_of("https://hooks.example.org:8443/a?b=c", []) is None


def test_the_signature_is_that_of_the_standards_published_example():
    secret, name = "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    assert signed_headers(secret, name, 1614265330, b'{"test": 2432232314}') == {
        "webhook-id": name,
        "webhook-timestamp": "1614265330",
        "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
    }
