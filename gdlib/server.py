"""The kernel connection that `gdlib start` and the hub give JupyterLab, to speed up labs."""

import asyncio
from typing import cast, override

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

BUSY_DELAY_SECONDS = 0.25
COMPRESSION_LEVEL = 3


class PromptConnection(ZMQChannelsWebsocketConnection):
    """A WebSocket connection to a kernel, with low latency for widgets.

    It compresses each message and sends it at once. It reports a widget callback as "busy" only
    after `BUSY_DELAY_SECONDS`, because at each "busy" JupyterLab redraws its toolbars and fetches
    an icon before it shows the frame. To use it in any Jupyter server, pass::

        --ServerApp.kernel_websocket_connection_class=gdlib.server.PromptConnection
    """

    _busy_timer: asyncio.TimerHandle | None = None

    @override
    async def prepare(self) -> None:
        """Enable compression before the handshake, in which browser and server negotiate it."""
        settings = self.websocket_handler.settings
        if settings.get("websocket_compression_options") is None:
            settings["websocket_compression_options"] = {"compression_level": COMPRESSION_LEVEL}
        await super().prepare()

    @override
    def connect(self) -> asyncio.Future[None] | None:
        """Connect with Nagle's algorithm off, since it delays the frames of a drag by 40 ms."""
        self.websocket_handler.set_nodelay(True)
        return super().connect()

    @override
    def handle_outgoing_message(self, stream: str, outgoing_msg: list[bytes]) -> None:
        """Forward a kernel message, but delay a widget's "busy", which the next status cancels."""
        _identities, parts = self.session.feed_identities(outgoing_msg)
        _signature, header, parent_header, _metadata, content, *_buffers = parts
        is_status = self.session.unpack(header).get("msg_type") == "status"
        is_from_widget = self.session.unpack(parent_header).get("msg_type") == "comm_msg"
        if is_status and self._busy_timer:
            self._busy_timer.cancel()
        if is_status and is_from_widget and b"busy" in cast(bytes, content):
            self._busy_timer = asyncio.get_running_loop().call_later(
                BUSY_DELAY_SECONDS, self._send_if_connected, stream, outgoing_msg
            )
        else:
            super().handle_outgoing_message(stream, outgoing_msg)

    def _send_if_connected(self, stream: str, message: list[bytes]) -> None:
        """Forward a delayed message, unless the browser has disconnected in the meantime."""
        if self.websocket_handler.ws_connection:
            super().handle_outgoing_message(stream, message)
