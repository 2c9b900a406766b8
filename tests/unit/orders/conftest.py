import pytest

from tests.unit.orders.support import Desk


@pytest.fixture
def desk(city):
    return Desk(city)
