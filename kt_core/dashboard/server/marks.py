"""Where the mark grid sends what is typed. It bypasses the page's reruns, which can drop or merge a widget's events."""

from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from kt_core.errors import DataError

MOST_BYTES = 5_000_000


async def save(request: Request) -> Response:
    """Takes {class, strokes}, and answers {version, refused}. After any other answer, the grid sends them again."""
    from kt_core.records import grid_strokes

    # No form on another site can send JSON without the browser asking first.
    if request.headers.get("content-type") != "application/json":
        return PlainTextResponse("Send JSON.", 415)
    if not 0 < int(request.headers.get("content-length", 0)) <= MOST_BYTES:
        return PlainTextResponse(f"Send up to {MOST_BYTES:,} bytes.", 413)
    try:
        body = await request.json()
        class_id = str(body["class"])
        sent = grid_strokes.parse(body["strokes"])
    except (ValueError, TypeError, KeyError):
        return PlainTextResponse("These are not marks.", 400)
    try:
        return JSONResponse(await run_in_threadpool(_stored, class_id, sent))
    except DataError as error:
        return PlainTextResponse(str(error), 503)


def _stored(class_id: str, sent: list[Any]) -> dict[str, Any]:
    from kt_core.records import grid_strokes
    from kt_core.records.ledger import Ledger
    from kt_core.store import shared_store

    store = shared_store()
    if class_id not in [info.id for info in store.classes()]:
        return {"version": 0, "refused": {stroke.id: "That class has been erased." for stroke in sent}}
    refused: dict[str, str] = {}

    def edit(ledger: Ledger) -> Ledger:
        after, reasons = grid_strokes.receive(ledger, sent)
        refused.update(reasons)
        return after

    return {"version": store.change(class_id, edit).next_id, "refused": refused}
