"""Which kernel messages `PromptConnection` forwards at once, delays or drops."""

import asyncio
from types import SimpleNamespace

import pytest
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

from gdlib import server


class DetachedConnection(server.PromptConnection):
    websocket_handler = SimpleNamespace(ws_connection=True)
    session = Session()


@pytest.mark.parametrize(
    ("request_type", "states", "expected_at_once", "expected_in_all"),
    [
        ("comm_msg", ["busy", "idle"], ["idle"], ["idle"]),
        ("comm_msg", ["busy"], [], ["busy"]),
        ("execute_request", ["busy", "idle"], ["busy", "idle"], ["busy", "idle"]),
    ],
)
def test_only_a_widgets_busy_status_is_delayed(
    request_type, states, expected_at_once, expected_in_all, monkeypatch
):
    session = DetachedConnection.session
    forwarded = []

    def record_state(_connection, _stream, message):
        forwarded.append(session.unpack(message[-1])["execution_state"])

    async def send_states():
        connection = DetachedConnection()
        for state in states:
            status = session.msg("status", {"execution_state": state}, session.msg(request_type))
            connection.handle_outgoing_message("iopub", session.serialize(status))
        assert forwarded == expected_at_once
        # Timers fire in order, so this one follows any that the connection has set.
        barrier = asyncio.Event()
        asyncio.get_running_loop().call_later(2 * server.BUSY_DELAY_SECONDS, barrier.set)
        await barrier.wait()

    monkeypatch.setattr(ZMQChannelsWebsocketConnection, "handle_outgoing_message", record_state)
    asyncio.run(send_states())
    assert forwarded == expected_in_all
