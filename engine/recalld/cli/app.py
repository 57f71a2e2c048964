"""The command's entry point."""

import typer

from recalld.cli.serve import serve

app = typer.Typer()
app.command()(serve)
app.callback()(lambda: None)


def main() -> None:
    app()
