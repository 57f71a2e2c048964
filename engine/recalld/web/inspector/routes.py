"""The inspector's addresses, and signing in to them."""

import re
from collections.abc import Callable
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from recalld.access.keys import Caller
from recalld.model import limits
from recalld.model.errors import AccessDeniedError, UnauthenticatedError
from recalld.web.door import Door, Endpoint, caller_of, refused
from recalld.web.inspector import changes, overviews, recalls, records
from recalld.web.inspector.rendering import render
from recalld.web.inspector.sign_ins import LIFETIME, SignIns
from recalld.web.inspector.visit import Visit, form_in

Page = Callable[[Visit], Response]

PAGES: dict[str, Page] = {
    "/": overviews.node,
    "/team": overviews.team,
    "/memories": records.memories,
    "/memory": records.memory,
    "/sessions": records.sessions,
    "/conflicts": records.conflicts,
    "/recall": recalls.playground,
    "/traces": recalls.traces,
    "/trace": recalls.trace,
    "/erase": changes.confirm_erasure,
}
FORMS: dict[str, Page] = {
    "/recall": recalls.recall,  # Not a GET, which would leave the query in a browser's history.
    "/correct": changes.correct,
    "/retract": changes.retract,
    "/verify": changes.verify,
    "/rule": changes.rule,
    "/erase": changes.erase,
}
_FORM_BYTES = 12 * limits.TEXT_LENGTH  # A character can take 4 bytes, each spelled in 3.
_SIGN_IN_BYTES = 1 << 15
_OWN_PATH = re.compile(r"/[a-z]*(\?.*)?")


def inspector_routes(door: Door) -> list[Route]:
    inspector = _Inspector(door)
    gets = {path: inspector.showing(page) for path, page in PAGES.items()} | {"/style.css": _style}
    posts = {path: inspector.showing(page) for path, page in FORMS.items()}
    posts |= {"/sign-in": inspector.sign_in, "/sign-out": inspector.sign_out}
    return [
        *(Route(path, door.guarded(endpoint, _refusal)) for path, endpoint in gets.items()),
        *(
            Route(path, door.guarded(_from_own_page(endpoint), _refusal), methods=["POST"])
            for path, endpoint in posts.items()
        ),
    ]


class _Inspector:
    def __init__(self, door: Door) -> None:
        self._door, self._keys, self._sign_ins = door, door.service.node.keys, SignIns()

    def showing(self, page: Page) -> Endpoint:
        async def show(request: Request) -> Response:
            caller, is_form = self._caller(request), request.method == "POST"
            try:
                self._keys.grant_of(caller)
            except UnauthenticatedError:
                back = f"{request.scope['path']}?{request.query_params}".rstrip("?")
                return render("sign_in", 401, back="/" if is_form else back)

            def work(body: bytes) -> Response:
                visit = Visit(self._door.service, caller, {**request.query_params, **form_in(body)})
                try:
                    return page(visit)
                except Exception as error:
                    code, _, message = refused(error)
                    return visit.show("refusal", code, message=message)

            return await self._door.answer(request, _FORM_BYTES if is_form else 0, work)

        return show

    async def sign_in(self, request: Request) -> Response:
        def work(body: bytes) -> Response:
            form = form_in(body)
            back = back if _OWN_PATH.fullmatch(back := form.get("back", "")) else "/"
            caller = Caller.showing(form.get("key", "").strip(), "")
            try:
                self._keys.grant_of(caller)
            except UnauthenticatedError:
                return render("sign_in", 401, back=back, error="that key is unknown, or revoked.")
            response = RedirectResponse(back, 303)
            response.set_cookie(
                _cookie(request),
                self._sign_ins.begin(caller.digest),
                max_age=LIFETIME,
                secure=request.headers["origin"].startswith("https:"),
                httponly=True,
                samesite="strict",
            )
            return response

        return await self._door.answer(request, _SIGN_IN_BYTES, work)

    async def sign_out(self, request: Request) -> Response:
        self._sign_ins.end(request.cookies.get(_cookie(request), ""))
        (response := RedirectResponse("/", 303)).delete_cookie(_cookie(request))
        return response

    def _caller(self, request: Request) -> Caller:
        caller, token = caller_of(request), request.cookies.get(_cookie(request), "")
        return caller._replace(digest=self._sign_ins.digest_of(token) or caller.digest)


def _cookie(request: Request) -> str:
    return f"recalld-{request.scope['server'][1]}"  # A host's ports all share its cookies.


def _from_own_page(endpoint: Endpoint) -> Endpoint:
    """The door has refused any other site's Origin. A form must also have one."""

    async def handle(request: Request) -> Response:
        if "origin" not in request.headers:
            raise AccessDeniedError("a form needs the Origin header that a browser sends.")
        return await endpoint(request)

    return handle


def _refusal(code: int, _: str, message: str) -> Response:
    return render("refusal", code, message=message)


async def _style(_: Request) -> Response:
    return Response(files(__package__).joinpath("style.css").read_bytes(), media_type="text/css")
