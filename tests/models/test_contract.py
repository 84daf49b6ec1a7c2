"""Each of our models keeps the contract in `kt_core.testing`."""

from kt_core.testing import ModelContract

# The networks train for a fixed time, so that PDKT-C+ has one however few the students are.
NETWORK = {"epochs": 25, "patience": None}


class TestPDKTCPlus(ModelContract):
    name = "pdktc-plus"


class TestPDKTCPlusWithItsNetwork(ModelContract):
    name = "pdktc-plus"
    settings = NETWORK


class TestPDKTC(ModelContract):
    name = "pdktc"
    settings = NETWORK


class TestDKT(ModelContract):
    name = "dkt"
    settings = NETWORK


class TestBKT(ModelContract):
    name = "bkt"


class TestPMF(ModelContract):
    name = "pmf"


class TestLogistic(ModelContract):
    name = "logistic"
