"""No GPU runs here: torch's errors are raised by stand-ins, in its own words."""

from dataclasses import replace

import pytest
import torch

from nucleate.cli.settings import Settings
from nucleate.encoders.choice import ENGLISH
from nucleate.encoders.devices import Claim, Halving, claim
from nucleate.encoders.engines import load_engine
from nucleate.encoders.hub import locate
from nucleate.encoders.reference import ReferenceEngine
from nucleate.problems import Problem

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040)."


def on(device):
    return replace(Settings().hardware, device=device)


@pytest.fixture
def failing_gpu(monkeypatch):
    def install(error, is_available=True):
        def ones(*size, device=None, **options):
            if device and torch.device(device).type == "cuda":
                raise error
            return real(*size, device=device, **options)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: is_available)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch, "ones", ones)

    real = torch.ones
    return install


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("MPS backend out of memory (MPS allocated: 8.9 GiB, other allocations: 1 GiB"),
        RuntimeError("Invalid buffer size: 12.00 GiB"),
    ],
)
def test_a_batch_is_halved_until_it_fits_the_gpu(error):
    def work(size):
        if size > room:
            raise error
        return size

    batch, room = Halving(256), 40
    assert (batch.run(work), batch.size) == (32, 32)
    room = 0
    with pytest.raises(Problem, match="too little free memory"):
        batch.run(work)


def test_another_error_halves_nothing():
    with pytest.raises(RuntimeError, match="size of tensor"):
        (batch := Halving(8)).run(lambda size: torch.ones(size) + torch.ones(3))
    assert batch.size == 8


@pytest.mark.parametrize(
    ("error", "is_available"),
    [(torch.AcceleratorError(f"{NO_KERNEL}\nMore."), True), (RuntimeError(OLD_DRIVER), False)],
)
def test_a_gpu_that_torch_cannot_use_gives_way_to_the_cpu_with_a_note(
    failing_gpu, error, is_available
):
    failing_gpu(error, is_available)
    *_, report = load_engine(ENGLISH, *locate(ENGLISH, None), None, on("auto"))
    assert report.engine == "openvino"
    assert f"cannot use the GPU ({str(error).splitlines()[0]})" in report.engine_note


def test_a_gpu_that_was_asked_for_is_not_replaced(failing_gpu):
    failing_gpu(torch.AcceleratorError(NO_KERNEL))
    with pytest.raises(Problem, match=r"no kernel image.*NUCLEATE_DEVICE"):
        claim(on("cuda"))


def test_a_gpu_that_is_only_full_is_not_given_up(failing_gpu):
    failing_gpu(torch.AcceleratorError("CUDA error: out of memory"))
    assert claim(on("auto")).device.type == "cuda"


def test_an_encoder_too_large_for_the_gpu_is_not_called_broken(monkeypatch):
    def to(model, target):
        if target == torch.device("cuda"):
            raise torch.OutOfMemoryError
        return model

    monkeypatch.setattr("nucleate.encoders.reference.claim", lambda _: Claim(torch.device("cuda")))
    monkeypatch.setattr(torch.nn.Module, "to", to)
    with pytest.raises(Problem, match=r"too little free memory for the model.*GPU_GIGABYTES"):
        ReferenceEngine(ENGLISH, locate(ENGLISH, None)[0], on("cuda"))
