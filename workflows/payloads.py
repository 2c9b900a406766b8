"""How values are written into Temporal's histories."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from temporalio.api.common.v1 import Payload
from temporalio.contrib.pydantic import PydanticJSONPlainPayloadConverter
from temporalio.converter import (
    BinaryNullPayloadConverter,
    CompositePayloadConverter,
    DataConverter,
    JSONProtoPayloadConverter,
)

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class _Terse(PydanticJSONPlainPayloadConverter):
    """Leaves out the fields that have their default, which are most of a step's."""

    def to_payload(self, value: Any) -> Payload:
        data = _adapter(type(value)).dump_json(value, exclude_defaults=True)
        return Payload(metadata={"encoding": self.encoding.encode()}, data=data)


_CONVERTERS = (BinaryNullPayloadConverter(), JSONProtoPayloadConverter(), _Terse())


class _Shared(CompositePayloadConverter):
    """The SDK makes one for each workflow, and each would build pydantic's schemas again."""

    def __init__(self) -> None:
        super().__init__(*_CONVERTERS)


CONVERTER = DataConverter(payload_converter_class=_Shared)
