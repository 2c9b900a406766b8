from gascity.cli.gc.mail import app

__all__ = ["app"]
