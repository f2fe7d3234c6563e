"""Writes this folder's files: python make.py PATH-OF-THE-RELEASED-STREAMCODE"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import cv2
import numpy as np

HERE = Path(__file__).resolve().parent
PROGRAM = Path(sys.argv[1]).resolve()
WORK = Path(tempfile.mkdtemp())
MOSAIC = cv2.imread(str(HERE.parents[3] / "samples/mosaic.png"), cv2.IMREAD_GRAYSCALE)
TINTS = {"brick": (0.6, 0.7, 1.0), "grass": (0.6, 1.0, 0.7), "gravel": (1.0, 0.9, 0.9)}
RANDOM = np.random.default_rng(1)


def cut(surface, x, y, width, height):
    left = 320 * list(TINTS).index(surface) + x
    return MOSAIC[y : y + height, left : left + width].copy()


def tint(picture, surface):
    return (picture[..., None] * TINTS[surface]).astype(np.uint8)


def save(path, picture):
    (WORK / path).parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(WORK / path), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])


def run(line):
    return subprocess.run([PROGRAM, "-q", *line.split()], cwd=WORK, check=True, stdout=subprocess.PIPE).stdout


def write_pictures():
    """Training takes the mosaic's top 320 rows, and the pictures to label take the rest."""
    for surface in TINTS:
        save(f"grey/{surface}/0.png", cut(surface, 0, 0, 320, 320))
        for i in range(9):
            piece = cut(surface, 104 * (i % 3), 104 * (i // 3), 96, 96)
            save(f"colour/{surface}/{i}.png", tint(piece, surface))
        save(f"small/{surface}/0.png", cut(surface, 0, 0, 128, 128))
        save(f"pictures/{surface}.png", cut(surface, 0, 320, 96, 96))
    save("gravel/gravel/0.png", cut("gravel", 0, 0, 320, 320))
    save("pictures/mixed.png", np.hstack([cut("brick", 96, 320, 80, 70), cut("gravel", 96, 320, 120, 70)]))
    save("pictures/tinted.png", tint(cut("grass", 96, 320, 64, 64), "grass"))
    save("pictures/one-block.png", cut("grass", 200, 320, 32, 32))
    flawed = cut("gravel", 0, 416, 192, 96)
    flawed[32:64, 64:128] = 40 + 170 * (np.arange(64) // 4 % 2)
    save("pictures/flawed.png", flawed)


def points(kind, count):
    """Item i has class i % 3."""
    signs = np.eye(6)[np.arange(count) % 3]
    if kind == "spd":
        signals = RANDOM.normal(size=(count, 4, 30)) * (1 + signs[:, :4, None])
        return signals @ signals.transpose(0, 2, 1) / 30
    if kind == "histograms":
        return np.array([RANDOM.dirichlet(4 + 12 * sign) for sign in signs])
    if kind == "vectors":
        return RANDOM.normal(size=(count, 6)) + 3 * signs
    return RANDOM.normal(size=(count, 4, 4, 4, 3)) + 3 * signs[:, None, None, None, :3]


def write_models():
    (WORK / "models").mkdir()
    (WORK / "answers").mkdir()
    for name, arguments in {
        "accurate": "grey --atoms 12",
        "fast": "grey --preset fast",
        "paper": "grey --preset paper",
        "colour": "colour --atoms 12 --extractor covariance --extractor covariance:features=1,GC,RG,BG;scales=4",
        "one-class": "gravel --atoms 8",
        "patches": "grey --coder kmeans-triangle --atoms 16",
        "lasso": "grey --coder lasso --atoms 16",
        "max-side": "small --preset fast --max-side 160 --block-threshold 0.9",
    }.items():
        run(f"train {arguments} --out models/{name}.model")
        answers = run(f"label pictures --model models/{name}.model --format jsonl --blocks")
        (WORK / f"answers/{name}.jsonl").write_bytes(answers)
    (WORK / "answers/embedded.jsonl").write_bytes(run("label pictures --format jsonl --blocks"))

    (WORK / "arrays").mkdir()
    (WORK / "labels.txt").write_text("a\nb\nc\n" * 40)
    for kind in ["spd", "histograms", "vectors", "fields"]:
        np.save(WORK / "train.npy", points(kind, 120))
        np.save(WORK / f"arrays/{kind}.npy", points(kind, 12))
        run(f"train train.npy --labels labels.txt --kind {kind} --out models/{kind}.model")
        answers = run(f"label arrays/{kind}.npy --model models/{kind}.model --format jsonl")
        (WORK / f"answers/{kind}.jsonl").write_bytes(answers)


def write_tags():
    (WORK / "tags").mkdir()
    run("tag pictures --out tags/embedded.csv")
    run("tag pictures --out tags/colour.jsonl --model models/colour.model")
    run("tag pictures --out tags/max-side.csv --model models/max-side.model --threshold 1.5")


def write_examples():
    save("scene.png", np.hstack([cut("brick", 0, 0, 128, 128), cut("gravel", 0, 0, 128, 128)]))
    line = "serve scene.png --listen 127.0.0.1:0 --examples examples"
    server = subprocess.Popen([PROGRAM, *line.split()], cwd=WORK, stderr=subprocess.PIPE, text=True)
    url = next(found[1] for text in server.stderr if (found := re.search(r"serving (http://\S+)/", text)))

    def ask(method, path, body=None):
        data = json.dumps(body).encode() if body else None
        with urllib.request.urlopen(urllib.request.Request(url + path, data, method=method)) as answer:
            return json.load(answer)

    try:
        time.sleep(3)  # for the first frame
        example = ask("POST", "/api/sources/0/freeze")["id"]
        strokes = [
            {"class": "brick", "blocks": [i for i in range(32) if i % 8 < 4]},
            {"class": "loose gravel", "blocks": [i for i in range(31) if i % 8 >= 4]},
        ]
        ask("POST", f"/api/examples/{example}/paint", strokes)
        time.sleep(10)  # for the training
        ask("PUT", "/api/threshold", {"threshold": 1.5})
    finally:
        server.terminate()
        server.wait()


write_pictures()
write_models()
write_tags()
write_examples()
for folder in ["pictures", "small", "arrays", "models", "answers", "tags", "examples"]:
    shutil.rmtree(HERE / folder, ignore_errors=True)
    shutil.copytree(WORK / folder, HERE / folder)
shutil.rmtree(WORK)
