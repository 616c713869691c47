"""Ciphers, and handshakes that fail."""

import ssl

from tests.fetch.access.test_connections import raw_server
from tests.support.site import page
from tests.support.tls import private_tls


def site_with_cipher(serve, folder, cipher):
    folder.mkdir()
    ca_file, tls = private_tls(folder, with_rsa=True)
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    tls.set_ciphers(cipher)
    return serve({"/": page(cipher)}, tls=tls), ca_file


def test_older_ciphers_are_offered_unless_scrapys_setting_names_others(serve, project, tmp_path):
    for cipher in ("AES256-GCM-SHA384", "ECDHE-RSA-AES256-SHA"):
        site, ca_file = site_with_cipher(serve, tmp_path / cipher, cipher)

        project.configure(site, ca_file=str(ca_file)).crawl()

        assert project.field("title") == {"/": cipher}

    result = project.crawl("-s", "DOWNLOADER_CLIENT_TLS_CIPHERS=AESGCM", "-s", "RETRY_TIMES=0", code=1)

    assert "the TLS handshake failed (" in result.stderr
    assert "handshake failure)" in result.stderr


def test_a_wrong_cipher_list_is_refused(serve, project):
    result = project.configure(serve({})).crawl("-s", "DOWNLOADER_CLIENT_TLS_CIPHERS=strong", code=2)

    assert "TLS cannot work with DOWNLOADER_CLIENT_TLS_CIPHERS=strong" in result.stderr


def test_a_server_that_speaks_no_tls_or_hangs_up_fails_the_handshake(project):
    with (
        raw_server(lambda client, _: client.sendall(b"HTTP/1.1 400 Bad\r\n\r\n")) as plain,
        raw_server(lambda *_: None) as mute,
    ):
        project.configure(start_urls=[f"https://{plain}/", f"https://{mute}/"])
        result = project.crawl("-s", "RETRY_TIMES=0", code=1)

    assert "the TLS handshake failed (wrong version number)" in result.stderr
    assert "the TLS handshake failed (the server hung up)" in result.stderr
