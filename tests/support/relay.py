"""A slow network, as a relay between two ports of this machine."""

import asyncio
import threading
import time
from contextlib import closing, contextmanager, suppress


class Link:
    """Fast until `slow` is set. `received` counts the bytes that reach the browser."""

    BYTES_PER_SECOND = 5e6 / 8
    ROUND_TRIP_SECONDS = 0.030

    def __init__(self, server_port):
        self.server_port = server_port
        self.port = None
        self.slow = False
        self.received = 0
        self._idle_time = {"up": 0.0, "down": 0.0}  # all connections share the line

    async def connect(self, from_browser, to_browser):
        with suppress(OSError, asyncio.CancelledError), closing(to_browser):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server_port)
            with closing(to_server):
                await asyncio.gather(
                    self._forward("up", from_browser, to_server),
                    self._forward("down", from_server, to_browser),
                )

    async def _forward(self, direction, reader, writer):
        """Copy from `reader` to `writer`, each packet when the link would deliver it."""
        packets = asyncio.Queue()

        async def deliver_packets():
            while (packet := await packets.get()) is not None:
                arrival_time, data = packet
                await asyncio.sleep(arrival_time - time.monotonic())
                writer.write(data)
            writer.close()

        delivery = asyncio.create_task(deliver_packets())
        while data := await reader.read(8192):
            if direction == "down":
                self.received += len(data)
            packets.put_nowait((self._schedule_packet(direction, len(data)), data))
        packets.put_nowait(None)
        await delivery

    def _schedule_packet(self, direction, byte_count):
        """Reserve the link for a packet, and return the time at which it arrives."""
        start_time = max(time.monotonic(), self._idle_time[direction])
        if not self.slow:
            return start_time
        self._idle_time[direction] = start_time + byte_count / self.BYTES_PER_SECOND
        return self._idle_time[direction] + self.ROUND_TRIP_SECONDS / 2


@contextmanager
def open_relay(server_port):
    """Yield a Link that listens on a free loopback port, and forwards to `server_port`."""
    link = Link(server_port)
    ready = threading.Event()

    async def serve():
        link.loop = asyncio.get_running_loop()
        link.done = asyncio.Event()
        server = await asyncio.start_server(link.connect, "127.0.0.1", 0)
        link.port = server.sockets[0].getsockname()[1]
        ready.set()
        await link.done.wait()
        server.close()

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    ready.wait()
    try:
        yield link
    finally:
        link.loop.call_soon_threadsafe(link.done.set)
        thread.join()
