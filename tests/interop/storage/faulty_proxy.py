"""Stands before a real store, and causes the faults that it will not give on demand."""

import contextlib
import http.client
import http.server
import re
import threading


class FaultyProxy(http.server.ThreadingHTTPServer):
    """`rule(method, target)` picks each request's fate:

    None                     passes it on
    (status, headers, body)  answers in the store's place
    "reset"                  drops the connection, and the store sees nothing
    "lose"                   passes it on, and drops the connection in place of the answer
    "cut"                    drops the connection half-way through the answer's body
    a function               passes it on, and calls the function before answering
    """

    request_queue_size = 128

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream = upstream
        self.data_node = ""
        self.address = f"127.0.0.1:{self.server_port}"
        self.rule = lambda method, target: None
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FaultyProxy

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Tests kill clients.
            super().handle()

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            fate = self.server.rule(self.command, self.path)
        if isinstance(fate, tuple):
            return self.answer(*fate)
        self.close_connection = isinstance(fate, str)
        if fate == "reset":
            return
        status, headers, content = self.pass_on(body)
        if callable(fate):
            fate()
        if fate != "lose":
            self.answer(status, headers, content, cut=fate == "cut")

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def pass_on(self, body):
        for_data_node = "namenoderpcaddress=" in self.path
        address = self.server.data_node if for_data_node else self.server.upstream
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            content = response.read()
        # HDFS sends its clients on to a DataNode. They should come back here.
        if moved := re.match(rb'{"Location":"http://(.*?)/', content):
            self.server.data_node = moved[1].decode()
            content = content.replace(moved[1], self.server.address.encode(), 1)
        dropped = {"connection", "transfer-encoding"}
        if self.command != "HEAD":
            dropped.add("content-length")
        headers = {k: v for k, v in response.getheaders() if k.lower() not in dropped}
        return response.status, headers, content

    def answer(self, status, headers, content, cut=False):
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if cut else content)
