"""Templates, and the ways in which they write values."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from recalld.model.clock import micros, to_datetime
from recalld.packs.wording import age_in_words


def link(path: str, **fields: Any) -> str:
    """Names go in the query, where a slash or two dots mean nothing."""
    query = urlencode({name: value for name, value in fields.items() if value not in ("", None)})
    return f"{path}?{query}" if query else path


def render(template: str, code: int, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), code)


_TEMPLATES = Environment(
    loader=PackageLoader("recalld.web.inspector"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals["link"] = link
_TEMPLATES.filters.update(
    moment=lambda at: f"{to_datetime(micros(at)):%Y-%m-%d %H:%M:%S} UTC",
    age=lambda at, now: age_in_words(now - micros(at)),
    span=lambda length: str(timedelta(seconds=length.seconds)).removesuffix(", 0:00:00"),
    grouped="{:,}".format,
    percent="{:.0%}".format,
    score="{:.3f}".format,
)
