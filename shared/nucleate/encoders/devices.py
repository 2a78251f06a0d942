"""Where torch runs, and how it shares a GPU."""

import gc
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from nucleate.encoders.choice import Hardware
from nucleate.problems import Problem

# Apple's allocator raises a plain RuntimeError, in other words if one tensor alone is too large.
OUT_OF_MEMORY = ("out of memory", "Invalid buffer size")


@dataclass(frozen=True)
class Claim:
    """`note` says why the machine's GPU is passed over."""

    device: torch.device
    note: str | None = None


def claim(hardware: Hardware) -> Claim:
    """The device to use, with the cap on its memory in force."""
    name = hardware.device
    if name == "auto":
        has_mps = torch.backends.mps.is_available()
        # Unlike is_available, this counts a GPU whose driver is too old, which then gets a note.
        name = "cuda" if torch.cuda.device_count() else "mps" if has_mps else "cpu"
    device = torch.device(name)
    if device.type == "cuda":
        index = device.index or 0
        if index >= torch.cuda.device_count():
            raise Problem(f"This machine has no GPU {name}.", "Correct NUCLEATE_DEVICE.", 500)
        if fault := _fault_of(device):
            cause = f"This build of torch cannot use the GPU ({fault})."
            remedy = "Install a build that suits the GPU and its driver"
            if hardware.device != "auto":
                raise Problem(cause, f"{remedy}, or set NUCLEATE_DEVICE to cpu.", 500)
            return Claim(
                torch.device("cpu"), f"{cause} The CPU is used, which is slower. {remedy}."
            )
        if hardware.gpu_gigabytes:
            total = torch.cuda.get_device_properties(index).total_memory
            share = min(1.0, hardware.gpu_gigabytes * 2**30 / total)
            torch.cuda.set_per_process_memory_fraction(share, index)
    return Claim(device)


def has_quick_int8() -> bool:
    """Without VNNI, int8 is slower than float32, and its sums overflow."""
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx_vnni", "avx512_vnni"))


def quick_attention() -> AbstractContextManager[object]:
    """Without cuDNN's, which is planned anew for each shape, and few batches share one."""
    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )


def _fault_of(gpu: torch.device) -> str | None:
    """torch finds a GPU that it has no kernels for, and only running one shows that."""
    try:
        torch.ones(1, device=gpu).item()
    except RuntimeError as error:
        if not _is_out_of_memory(error):  # that passes, so it is no reason to give up the GPU
            return str(error).partition("\n")[0][:200]
    return None


def _is_out_of_memory(error: RuntimeError) -> bool:
    is_worded_so = any(words in str(error) for words in OUT_OF_MEMORY)
    return is_worded_so or isinstance(error, torch.OutOfMemoryError)


def _no_room(what: str) -> Problem:
    return Problem(
        f"The GPU has too little free memory for {what}.",
        "Try later, raise NUCLEATE_GPU_GIGABYTES, or choose a smaller model.",
        507,
    )


@contextmanager
def needing_room(what: str) -> Generator[None]:
    """For memory that no smaller batch would save."""
    try:
        yield
    except RuntimeError as error:
        if _is_out_of_memory(error):
            raise _no_room(what) from None
        raise


def move(model: torch.nn.Module, device: torch.device) -> None:
    if device.type != "cpu":
        gc.collect()  # a model that was dropped keeps its memory until its cycles are found
    with needing_room("the model"):
        model.to(device)


class Halving:
    """The size of a batch, which is halved for good whenever the GPU runs out of memory."""

    def __init__(self, size: int) -> None:
        self.size = size

    def run[T](self, work: Callable[[int], T]) -> T:
        while True:
            try:
                return work(self.size)
            except RuntimeError as error:
                if not _is_out_of_memory(error):
                    raise
                if self.size == 1:
                    raise _no_room("a single text") from None
            self.size //= 2
            torch.cuda.empty_cache()  # outside the handler, whose traceback holds the tensors
