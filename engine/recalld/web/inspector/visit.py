"""One request for a page: what it asks, and the calls that its key may make."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from starlette.responses import Response

from recalld.access.keys import ADMIN, WRITE, Caller
from recalld.model.clock import Deadline
from recalld.model.errors import AccessDeniedError, InvalidArgumentError
from recalld.service import Service
from recalld.web.from_json import request_from
from recalld.web.inspector.rendering import render

_PATIENCE = 30.0  # Seconds, for all of a page's calls.
_FORM_FIELDS = 50


def form_in(body: bytes) -> dict[str, str]:
    try:
        pairs = parse_qsl(
            body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_FORM_FIELDS
        )
    except ValueError:
        raise InvalidArgumentError("the form is not UTF-8, or has too many fields.") from None
    return {name: value.replace("\r\n", "\n") for name, value in pairs}  # Browsers send CRLF.


class Visit:
    def __init__(self, service: Service, caller: Caller, fields: Mapping[str, str]) -> None:
        self._service, self._caller, self.fields = service, caller, fields
        self._deadline = Deadline.after(_PATIENCE)
        # Only to choose defaults and to hide forms. The service checks each call itself.
        self.grant = service.node.keys.grant_of(caller)
        self.team, self.now = self["team"], service.node.clock()

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self[name] for name in names if self[name]}

    def number(self, name: str, default: int) -> int:
        try:
            return max(int(self[name] or default), 0)
        except ValueError:
            raise InvalidArgumentError(f"{name} must be a whole number.") from None

    def whose(self) -> dict[str, Any]:
        """The user that was asked for, else all that the key may see."""
        user = self["user"] or self.grant.user
        return {"user": user} if user else {"all_users": True}

    def may_change(self, user: str) -> bool:
        return self.grant.role >= WRITE and self.grant.user in ("", user)

    def may_erase(self, user: str) -> bool:
        return self.grant.role >= ADMIN and self.may_change(user)

    def send(self, call: str, request: Any) -> Any:
        return self._service.call(self._caller, call, request, self._deadline)

    def call(self, call: str, **fields: Any) -> Any:
        return self.send(call, request_from(call, fields))

    def ask(self, call: str, **fields: Any) -> Any:
        """A call about the page's team."""
        return self.call(call, team=self.team, **fields)

    def if_allowed(self, call: str, **fields: Any) -> Any:
        try:
            return self.call(call, **fields)
        except AccessDeniedError:
            return None

    def show(self, template: str, code: int = 200, **values: Any) -> Response:
        return render(template, code, visit=self, **values)
