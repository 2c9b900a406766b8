"""How values are written into Temporal's histories."""

from temporalio.contrib.pydantic import PydanticPayloadConverter
from temporalio.converter import CompositePayloadConverter, DataConverter

_CONVERTERS = tuple(PydanticPayloadConverter().converters.values())


class _Shared(CompositePayloadConverter):
    """The SDK makes one for each workflow, and each would build pydantic's schemas again."""

    def __init__(self) -> None:
        super().__init__(*_CONVERTERS)


CONVERTER = DataConverter(payload_converter_class=_Shared)
