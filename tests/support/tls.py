"""A private certificate authority, and a proxy that tunnels to one loopback server."""

import select
import socket
import ssl
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as form
from cryptography.hazmat.primitives.asymmetric import ec


class Authority:
    """`file` is what a user would name in SSL_CERT_FILE."""

    def __init__(self, folder):
        self._key = ec.generate_private_key(ec.SECP256R1())
        self.file = folder / "authority.pem"
        signs_certificates = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
        self.file.write_bytes(self._issue("Office CA", self._key, x509.BasicConstraints(True, 0), signs_certificates))

    def secure(self, server, name):
        """From now on the server speaks TLS under this name."""
        key, file = ec.generate_private_key(ec.SECP256R1()), self.file.with_name(f"{name}.pem")
        file.write_bytes(
            self._issue(name, key, x509.SubjectAlternativeName([x509.DNSName(name)]))
            + key.private_bytes(form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption())
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)

        def accept():
            connection, address = server.socket.accept()
            return context.wrap_socket(connection, server_side=True), address

        server.get_request = accept
        return server

    def _issue(self, name, key, *extensions):
        now, day = datetime.now(UTC), timedelta(days=1)
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={one}") for one in ("Office CA", name))
        builder = (
            x509.CertificateBuilder(
                issuer, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
            )
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False)
        )
        for extension in extensions:
            builder = builder.add_extension(extension, True)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(form.Encoding.PEM)


def tunnel(proxy, target):
    """From now on `proxy` joins every CONNECT to `target`, whatever host it names."""

    class Handler(proxy.RequestHandlerClass):
        def do_CONNECT(self):
            proxy.tunnels.append((self.path, self.headers["proxy-authorization"]))
            self.close_connection = True
            with socket.create_connection(target.server_address) as onward:
                self.send_response(200)
                self.end_headers()
                other = {self.connection: onward, onward: self.connection}
                while not proxy.closing.is_set():
                    for end in select.select(list(other), [], [], 0.1)[0]:
                        if not (data := end.recv(65536)):
                            return
                        other[end].sendall(data)

    proxy.RequestHandlerClass, proxy.tunnels = Handler, []
    return proxy
