"""Serves a NumPy function as a streamcode plugin. Copy it, with extractor_pb2.py, beside yours."""

import contextlib
import math
import mmap
import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
from numpy.typing import NDArray

import extractor_pb2 as pb

BLOCK = 32

Pixels = NDArray[np.uint8]
Points = NDArray[np.float32]
Settings = Mapping[str, str]


def blocks(frame: Pixels) -> Pixels:
    """Cuts a frame into (block, y, x[, channel]); the last row and column end at the edge."""

    def indices(length: int) -> NDArray[np.intp]:
        starts = np.minimum(np.arange(0, length, BLOCK), length - BLOCK)
        return np.add.outer(starts, np.arange(BLOCK))

    cut = frame.take(indices(frame.shape[0]), axis=0).take(indices(frame.shape[1]), axis=2)
    return cut.swapaxes(1, 2).reshape(-1, BLOCK, BLOCK, *frame.shape[2:])


def serve(
    describe: Callable[[Settings], pb.Spec], extract: Callable[[Pixels, Settings], Points]
) -> None:
    """Answers streamcode until it ends this process.

    extract is given a frame as (y, x) or (y, x, channel), on several threads at once.
    An exception in either function becomes an error in streamcode.
    """
    if os.environ.get("STREAMCODE_PLUGIN") != "extractor":
        sys.exit(f"This is a streamcode plugin. Try: streamcode plugin check {sys.argv[0]}")

    def on_describe(request: pb.DescribeRequest, _: object) -> pb.DescribeResponse:
        response = pb.DescribeResponse(spec=describe(request.settings))
        with contextlib.suppress(OSError):
            response.probe = os.pread(request.probe_fd, 16, 0)
        return response

    def on_extract(request: pb.ExtractRequest, _: object) -> pb.ExtractResponse:
        shape = [request.height, request.width]
        if describe(request.settings).pixels == "bgr":
            shape.append(3)
        pixels: bytes | mmap.mmap = request.pixels
        if request.HasField("shared"):
            pixels = mmap.mmap(request.shared.fd, request.shared.length)
        frame = np.frombuffer(pixels, np.uint8, math.prod(shape)).reshape(shape)
        return pb.ExtractResponse(points=extract(frame, request.settings).astype("<f4").tobytes())

    methods = {
        "Describe": grpc.unary_unary_rpc_method_handler(
            on_describe, pb.DescribeRequest.FromString, pb.DescribeResponse.SerializeToString
        ),
        "Extract": grpc.unary_unary_rpc_method_handler(
            on_extract, pb.ExtractRequest.FromString, pb.ExtractResponse.SerializeToString
        ),
    }
    server = grpc.server(
        ThreadPoolExecutor(os.cpu_count()),
        handlers=[grpc.method_handlers_generic_handler("streamcode.v1.Extractor", methods)],
        options=[("grpc.max_receive_message_length", -1)],
    )
    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "socket")
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|1|unix|{socket}|grpc", flush=True)
    server.wait_for_termination()
