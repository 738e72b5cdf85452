"""CARLA's two ports: msgpack calls on the first, and streams of sensor data on the next."""

import queue
import socket
import struct
import threading
import traceback
from collections import defaultdict
from contextlib import suppress

import msgpack


class Refused(Exception):
    """The client raises this text as a `RuntimeError`."""


def listen(port, serve):
    def serve_one(connection):
        with connection, suppress(ConnectionError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            serve(connection)

    def accept(server):
        while True:
            threading.Thread(target=serve_one, args=[server.accept()[0]], daemon=True).start()

    threading.Thread(target=accept, args=[socket.create_server(("127.0.0.1", port))], daemon=True).start()


def serve_calls(connection, calls, lock):
    unpacker = msgpack.Unpacker()
    while data := connection.recv(1 << 16):
        unpacker.feed(data)
        for _, number, name, ((no_reply,), *arguments) in unpacker:
            with lock:
                reply = msgpack.packb([1, number, *_answer(calls, name, arguments)])
            if not no_reply:
                connection.sendall(reply)


def _answer(calls, name, arguments):
    """The fault and the result. The client drops the text of a fault, so it is printed here."""
    try:
        result = getattr(calls, name)(*arguments)
    except Refused as refusal:
        return None, [[0, [str(refusal)]]]
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        return f"{name} failed", None
    if name == "apply_batch":
        return None, result
    return None, [[False]] if result is None else [[1, result]]


class Streams:
    """Each subscriber has a queue of its own, so that a slow one holds nobody up."""

    def __init__(self, port):
        self._port = port
        self._queues = defaultdict(tuple)
        self._lock = threading.Lock()

    def token(self, stream):
        return struct.pack("<IHBB16x", stream, self._port, 1, 0)

    def is_heard(self, stream):
        return bool(self._queues[stream])

    def send(self, stream, kind, frame, seconds, pose, payload):
        message = struct.pack("<IQQd6f", 48 + len(payload), kind, frame, seconds, *pose[0], *pose[1]) + payload
        for waiting in self._queues[stream]:
            waiting.put(message)

    def serve(self, connection):
        if len(head := connection.recv(4, socket.MSG_WAITALL)) < 4:
            return
        (stream,), waiting = struct.unpack("<I", head), queue.SimpleQueue()
        with self._lock:
            self._queues[stream] += (waiting,)
        try:
            while True:
                connection.sendall(waiting.get())
        finally:
            with self._lock:
                self._queues[stream] = tuple(other for other in self._queues[stream] if other is not waiting)
