"""pygls's protocol, made to answer every request and to run handlers in our task group."""

import functools
import inspect
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

import attrs
import cattrs
from anyio.abc import TaskGroup
from attrs import frozen
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

from oar_ls.protocol import convert
from oar_ls.protocol.errors import REQUEST_FAILED, OarError, first_cause
from oar_ls.protocol.methods import METHODS
from oar_ls.server import frames, lsp_types
from oar_ls.server.documents import Documents
from oar_ls.server.frames import INVALID_REQUEST, MessageId, Unreadable
from oar_ls.server.logs import Log
from oar_ls.server.transport import Transport

log = logging.getLogger(__name__)

_LSP_REQUESTS = {types.SHUTDOWN, types.TEXT_DOCUMENT_CODE_ACTION}
# Not `$/cancelRequest`: requests are short, and a core call that is cut in half could lose a message.
_LSP_NOTIFICATIONS = {
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
}


@frozen
class Call:
    """A request, or without an id a notification."""

    id: MessageId
    method: str
    params: Any


class Dispatcher(LanguageServerProtocol):
    transport: Transport
    log: Log
    handlers: TaskGroup
    exit_code = 0

    def accept(self, frame: bytes | Unreadable) -> Call | None:
        """Deals with all but a call: responses, `exit`, and what is no message at all."""
        try:
            if isinstance(frame, Unreadable):
                raise frame
            return self._sort(frames.decode(frame))
        except Unreadable as error:
            log.warning("%s", error)
            self.refuse(error.message_id, error.code, str(error))
            return None

    def dispatch(self, call: Call) -> None:
        if call.id is None:
            if self._serves(call) and not self._shutdown and (params := self._params(call)):
                self._handle_notification(call.method, *params)
        elif self._shutdown or call.method == types.INITIALIZE:
            state = "shut down" if self._shutdown else "initialized"
            self.refuse(call.id, INVALID_REQUEST, f"The server has already been {state}.")
        elif not self._serves(call):
            self.refuse(call.id, types.ErrorCodes.MethodNotFound, f"There is no request {call.method[:200]}.")
        elif params := self._params(call):
            self._handle_request(call.id, call.method, *params)

    def initialize(self, message_id: int | str, result: object, documents: Documents) -> None:
        self._workspace = documents
        self._send_response(message_id, result)

    def refuse(self, message_id: MessageId, code: int, message: str, data: object = None) -> None:
        error = {"code": code, "message": self.log.redact(message)} | ({} if data is None else {"data": data})
        self._send_data({"jsonrpc": "2.0", "id": message_id, "error": error})

    def fail(self, message_id: MessageId, error: BaseException) -> None:
        if isinstance(cause := first_cause(error), OarError):
            self.refuse(message_id, REQUEST_FAILED, cause.message, convert.unstructure(cause.data))
        else:
            log.error("A request failed", exc_info=error)
            message = f"oar-ls met an unexpected fault. Its log is {self.log.path}."
            self.refuse(message_id, types.ErrorCodes.InternalError, message)

    def abandon_requests(self) -> None:
        """Fails our own requests, which a client that has gone will never answer."""
        for future in list(self._request_futures.values()):
            future.set_exception(JsonRpcException("The editor has closed.", REQUEST_FAILED))

    @lsp_method(types.SHUTDOWN)
    def lsp_shutdown(self, *_: object) -> None:  # type: ignore[override]
        self._shutdown = True

    def _sort(self, message: Any) -> Call | None:
        if type(message) is not dict:
            raise Unreadable(INVALID_REQUEST, "A message must be one JSON object.")
        message_id, method = message.get("id"), message.get("method")
        if "method" not in message and ("result" in message or "error" in message):
            self._settle(message)
            return None
        if "id" in message and type(message_id) not in (int, str):
            raise Unreadable(INVALID_REQUEST, "An id must be an integer or a string.")
        if message.get("jsonrpc") != "2.0" or type(method) is not str:
            raise Unreadable(INVALID_REQUEST, 'A request needs "jsonrpc": "2.0" and a method.', message_id)
        if method == types.EXIT and message_id is None:
            self.exit_code = 0 if self._shutdown else 1
            self.transport.stop_receiving()
            return None
        params = message.get("params")
        return Call(message_id, method, {} if params is None else params)

    def _settle(self, response: dict[str, Any]) -> None:
        if type(response.get("id")) is not str:
            return
        error = None
        if (given := response.get("error")) is not None:
            reason = given.get("message") if type(given) is dict else given
            error = types.ResponseError(code=REQUEST_FAILED, message=str(reason))
        self._handle_response(response["id"], response.get("result"), error)

    def _serves(self, call: Call) -> bool:
        is_request = call.id is not None
        if method := METHODS.get(call.method):
            return method.is_request == is_request and method.name in self.fm.features
        return call.method in (_LSP_REQUESTS if is_request else _LSP_NOTIFICATIONS)

    def _params(self, call: Call) -> tuple[object] | None:
        """The call's typed params, or nothing once it has been refused for them."""
        try:
            if method := METHODS.get(call.method):
                return (convert.structure(call.params, method.params),)
            kind: Any = types.METHOD_TO_TYPES[call.method][2]
            return (kind and lsp_types.converter().structure(call.params, kind),)
        except OarError as error:
            problem = error.message
        except (cattrs.BaseValidationError, TypeError, ValueError, ArithmeticError):
            problem = "they do not have the form that the protocol defines"
        message = f"Invalid params for {call.method}: {problem[:2000]}."
        if call.id is None:
            log.warning("%s", message)
        else:
            self.refuse(call.id, types.ErrorCodes.InvalidParams, message, {"code": "invalid", "actions": []})
        return None

    def _execute_handler(
        self,
        msg_id: int | str,
        handler: Callable[..., Any],
        callback: Callable[[Future[Any]], None],
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
    ) -> None:
        if inspect.iscoroutinefunction(handler):
            self.handlers.start_soon(_run, functools.partial(handler, *args or ()), callback)
        else:
            super()._execute_handler(msg_id, handler, callback, args, kwargs)
            self._request_futures.pop(msg_id, None)  # pygls keeps one for every notification.

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        try:
            self._send_response(msg_id, future.result())
        except Exception as error:
            self.fail(msg_id, error)

    def _check_handler_result(self, future: Future[Any]) -> None:
        if error := future.exception():
            log.error("A notification failed", exc_info=error)

    def _send_data(self, data: Any) -> None:
        """Takes plain JSON data in pygls's envelope, and raises when it is anything else."""
        message = data if type(data) is dict else attrs.asdict(data, recurse=False)
        self.transport.send(frames.encode(message))


async def _run(handler: Callable[[], Awaitable[object]], callback: Callable[[Future[Any]], None]) -> None:
    outcome: Future[Any] = Future()
    try:
        outcome.set_result(await handler())
    except Exception as error:
        outcome.set_exception(error)
    finally:
        if not outcome.done():
            outcome.set_exception(OarError("unreachable", "The server is stopping."))
        callback(outcome)
