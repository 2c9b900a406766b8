"""The process of the orchestrator or, if pools follow the city's directory, of a worker."""

import gc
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


def main(layout: Layout, pools: list[str]) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    layout.prepare()
    seat = control.Seat(layout, for_worker=bool(pools))
    if not seat.take():
        raise GasCityError(f"an orchestrator or a worker is running already in {layout.root}")
    if isinstance(store := open_store(layout), SharedStore):
        from gascity.city.load import load_city
        from gascity.orchestrator.lease import Lease

        credentials.withhold(credentials.STORE)
        Lease(layout, store, pools, load_city(layout).lease).hold()
    server = control.server_of(layout)
    if server.cluster:
        credentials.withhold(credentials.TEMPORAL)
    server.launch()
    had_server = server.process.alive()

    # Imported while the server comes up.
    import uvloop
    from temporalio.service import RPCError

    from gascity.orchestrator.service import serve

    gc.freeze()  # What has been imported is never garbage, so the collector need not walk it.
    try:
        uvloop.run(serve(layout, seat, pools))
    except (RuntimeError, RPCError):  # The first is how the SDK says that it cannot connect.
        if not had_server or server.process.alive():
            raise
        logging.warning("lost the Temporal server while starting; starting over")
        argv = control.command(layout, pools)
        os.execve(argv[0], argv, credentials.environment())


if __name__ == "__main__":
    try:
        main(Layout(Path(sys.argv[1])), sys.argv[2:])
    except (GasCityError, OSError) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
