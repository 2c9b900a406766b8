"""Connects to the city's Temporal: its own server, or the cluster that `[temporal]` names."""

import asyncio
import logging
import os
from contextlib import suppress
from pathlib import Path

from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig, ClientConnectConfig
from temporalio.service import GrpcCompression, RPCError, RPCStatusCode

from activities import names
from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.orchestrator.server import Endpoint, Server
from gascity.store import credentials, settings
from gascity.store.database import Store
from workflows.payloads import CONVERTER

PATIENCE = 20
_FILES = {
    "tls_ca": "TEMPORAL_TLS_SERVER_CA_CERT_PATH",
    "tls_cert": "TEMPORAL_TLS_CLIENT_CERT_PATH",
    "tls_key": "TEMPORAL_TLS_CLIENT_KEY_PATH",
}

log = logging.getLogger(__name__)


async def connect(layout: Layout, store: Store, server: Server, endpoint: Endpoint) -> Client:
    if not server.cluster:
        with store.write(durable=False) as db:
            settings.put(db, settings.UNFILED, False)
        return await Client.connect(
            endpoint.address,
            namespace=endpoint.namespace,
            data_converter=CONVERTER,
            grpc_compression=GrpcCompression.NONE,
        )
    try:
        async with asyncio.timeout(PATIENCE):
            options = client_options(layout, server, endpoint)
            client = await Client.connect(**options, data_converter=CONVERTER)
            await _require_namespace(client)
    except (RuntimeError, RPCError, OSError, ValueError) as error:
        said = " ".join(str(error).split())[:300] or "it does not answer"
        raise GasCityError(
            f"cannot use namespace {endpoint.namespace} of the Temporal cluster at "
            f"{endpoint.address}: {said}; see [temporal] in {layout.config}"
        ) from None
    filed = await _register_attributes(client)
    with store.write() as db:
        settings.put(db, settings.UNFILED, not filed)
        # A copy of a store must not answer for the original's workflows and Schedules.
        if settings.get(db, "home") != (home := store.fingerprint()):
            settings.put(db, "home", home)
            settings.put(db, "identity", os.urandom(4).hex())
    return client


def client_options(layout: Layout, server: Server, endpoint: Endpoint) -> ClientConnectConfig:
    """`[temporal]`, over the SDK's environment variables, over the profile that it names."""
    table = server.cluster
    given = {"TEMPORAL_ADDRESS": endpoint.address, "TEMPORAL_NAMESPACE": endpoint.namespace}
    for key, variable in _FILES.items():
        if key in table:
            given[variable] = str(layout.root / Path(table[key]).expanduser())
    if "tls" in table:
        given["TEMPORAL_TLS"] = str(table["tls"]).lower()
    if "tls_server_name" in table:
        given["TEMPORAL_TLS_SERVER_NAME"] = table["tls_server_name"]
    return ClientConfig.load_client_connect_config(
        table.get("profile"),
        disable_file="profile" not in table,
        override_env_vars=credentials.environment() | given,
    )


async def _require_namespace(client: Client) -> None:
    request = DescribeNamespaceRequest(namespace=client.namespace)
    await client.workflow_service.describe_namespace(request)


async def _register_attributes(client: Client) -> bool:
    """Whether runs can be filed under the search attributes. A cluster need not allow that."""
    missing = [name for name in names.ATTRIBUTES if not await _is_known(client, name)]
    if not missing:
        return True
    keywords = dict.fromkeys(missing, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD)
    request = AddSearchAttributesRequest(namespace=client.namespace, search_attributes=keywords)
    try:
        await client.operator_service.add_search_attributes(request)
    except RPCError as error:
        if error.status is not RPCStatusCode.ALREADY_EXISTS:
            log.warning("runs get no search attributes, since they cannot be registered: %s", error)
            return False
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE):  # The cluster caches what it knows of a namespace.
            while not all([await _is_known(client, name) for name in missing]):
                await asyncio.sleep(0.2)
            return True
    log.warning("runs get no search attributes, since %s cannot be queried", ", ".join(missing))
    return False


async def _is_known(client: Client, name: str) -> bool:
    """By a query, which needs fewer rights than listing the attributes does."""
    try:
        await client.count_workflows(f"{name} = 'x'")
    except RPCError:
        return False
    return True
