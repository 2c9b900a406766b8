"""The orchestrator's process."""

import logging
import os
import sys
from pathlib import Path

from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.store import credentials
from gascity.store.shared import SharedStore
from gascity.work.access import open_store


def main(layout: Layout) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    layout.prepare()
    seat = control.Seat(layout)
    if not seat.take():
        raise GasCityError("the city is running already")
    if isinstance(store := open_store(layout), SharedStore):
        credentials.withhold(credentials.STORE)
        store.serve()
    control.server_of(layout).launch()

    # Imported while the server comes up.
    import asyncio

    from gascity.orchestrator.service import serve

    asyncio.run(serve(layout, seat))


if __name__ == "__main__":
    try:
        main(Layout(Path(sys.argv[1])))
    except (GasCityError, OSError) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
