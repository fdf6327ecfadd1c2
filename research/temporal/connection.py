"""Connect to Temporal as its own tools do, and say plainly when that fails."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from adapters.http.addresses import check_private_mode
from orchestrator.errors import BadInput, ServiceError
from orchestrator.masking import mask_credentials
from orchestrator.model.settings import Settings

CONNECT_SECONDS = 15


def check_address(address: str) -> None:
    if not re.fullmatch(r"([\w.-]+|\[[0-9A-Fa-f:]+\]):\d{1,5}", address):
        raise BadInput("--temporal takes HOST:PORT, such as localhost:7233.")


def check_private(address: str, settings: Settings) -> None:
    """Questions and passages go into Temporal's history, so it is a service like any other."""
    check_private_mode(f"http://{address}", settings, "--temporal")


async def connect(address: str) -> Client:
    """The namespace, TLS and API key come from the TEMPORAL_* variables or the profile in temporal.toml."""
    from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest

    try:
        config = ClientConfig.load_client_connect_config()
    except (RuntimeError, OSError) as error:
        # A fault in the file is told with its line, which may be the one that holds the key.
        raise BadInput(f"Temporal's settings cannot be read: {str(error).splitlines()[0]}") from None
    config["target_host"] = address
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            client = await Client.connect(**config)
            await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=client.namespace))
    except RPCError as error:
        raise ServiceError(
            f"Temporal at {address} refused: {_words(error)}. Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY."
        ) from None
    except (RuntimeError, ValueError, TimeoutError) as error:
        causes = re.findall(r'message: "([^"]+)"', str(error))
        cause = causes[-1] if causes else _words(error) or "it does not answer"
        raise ServiceError(
            f"Cannot reach Temporal at {address}: {cause}. Check the address and the TEMPORAL_TLS settings; "
            "`temporal server start-dev` starts a server on this machine."
        ) from None
    return client


@contextmanager
def plain_failures(address: str) -> Iterator[None]:
    try:
        yield
    except RPCError as error:
        raise ServiceError(
            f"Temporal at {address} failed: {_words(error)}. Nothing is lost: the same command attaches again."
        ) from None


def _words(error: Exception) -> str:
    return mask_credentials(str(error))[:200].rstrip(".")
