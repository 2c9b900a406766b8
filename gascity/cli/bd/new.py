from gascity.cli.bd.create import create
from gascity.cli.output import command_app

app = command_app()
app.command(hidden=True)(create)
