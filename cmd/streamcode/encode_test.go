package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const checkWithSciPy = `
import json, numpy, scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

def load(name):
    codes, about = scipy.sparse.load_npz(name + ".npz"), numpy.load(name + ".npz")
    codes.check_format()
    assert codes.has_canonical_format and codes.dtype == numpy.float32
    assert_allclose(codes.sum(axis=1), 1, atol=1e-3)
    lines = [json.loads(line) for line in open(name + ".jsonl", encoding="utf-8")]
    assert_array_equal([line["source"] for line in lines], about["sources"][about["source"]])
    for key in "frame", "time", "box":
        assert_allclose([line[key] for line in lines], about[key], atol=1e-6)
    for line, code in zip(lines, codes, strict=True):
        assert_array_equal(line["atoms"], code.indices)
        assert_array_equal(numpy.float32(line["weights"]), code.data)
    return codes.toarray(), about

codes, about = load("blocks")
assert list(about["sources"]) == ["photos/half.png", "photos/砂.png", "clip.avi"]
assert list(about["source"]) == [0] * 2 + [1] * 8 + [2] * 6
assert about["box"][:4].tolist() == [[32, 0, 32, 32], [40, 0, 32, 32], [0, 0, 64, 64], [64, 0, 64, 64]]
assert list(about["frame"][10:]) == [0, 0, 1, 1, 2, 2]
assert_allclose(about["time"][10::2], [0, 0.1, 0.2], atol=1e-3)

pooled, frames = load("pooled")
assert frames["box"].tolist() == [[0, 0, 72, 32], [0, 0, 256, 128]] + [[0, 0, 64, 32]] * 3
assert_allclose(pooled, [part.mean(axis=0) for part in numpy.split(codes, [2, 10, 12, 14])], atol=1e-6)

points = numpy.load("points.npy").reshape(len(codes), 5, 5)
assert_allclose(points, points.transpose(0, 2, 1))
assert (numpy.linalg.eigvalsh(points) > 0).all()
`

func TestEncodeLoadsInSciPy(t *testing.T) {
	w := newWorkshop(t, 0)
	w.picture("classes/a/a.png", 128, 128, 0)
	w.picture("classes/b/b.png", 128, 128, 0)
	w.expect(exitOK, "train classes --preset paper --out m.model")
	w.picture("photos/half.png", 72, 32, 32)
	w.picture("photos/砂.png", 256, 128, 0)
	w.write("photos/cut.png", "\x89PNG")
	require.NoError(t, exec.Command("ffmpeg", "-f", "lavfi", "-i", "testsrc=s=64x32:r=10:d=0.3", "-c:v", "mjpeg", "clip.avi").Run())

	const encode = "encode photos clip.avi --model m.model --max-side 128 --out "
	for _, flags := range []string{"blocks.npz --descriptors points.npy", "blocks.jsonl", "pooled.npz --pool", "pooled.jsonl --pool"} {
		_, log := w.expect(exitFailed, encode+flags)
		assert.Contains(t, log, "photos/cut.png")
	}
	output, err := exec.Command("/usr/bin/python3", "-c", checkWithSciPy).CombinedOutput()
	assert.NoError(t, err, "%s", output)
	lines, _ := w.expect(exitFailed, encode+"-")
	assert.Equal(t, w.read("blocks.jsonl"), lines)
}

func TestEncodeBoxesAreInTheSourcesPixels(t *testing.T) {
	w := newWorkshop(t, 1)
	lines, _ := w.expect(exitOK, "encode photos --crop 10,4,32,16 --scale 2 --out -")
	assert.Regexp(t, `^.*"box":\[10,4,16,16\].*\n.*"box":\[26,4,16,16\].*\n$`, lines)
}

func TestEncodeThatFailsLosesNothing(t *testing.T) {
	w := newWorkshop(t, 1)
	w.expect(exitOK, "encode photos --out codes.npz")
	earlier := w.read("codes.npz")
	w.expect(exitFailed, "encode missing.png --out codes.npz --descriptors points.npy")
	w.expect(exitFailed, "encode photos --out codes.npz --descriptors nowhere/points.npy")
	for _, flags := range []string{"", "-o codes.csv", "-o photos/0/0000.png", "--descriptors points.npz", "--pool --descriptors points.npy"} {
		w.expect(exitUsage, "encode photos "+flags)
	}
	files, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"codes.npz", "photos"}, files)
	assert.Equal(t, earlier, w.read("codes.npz"))
}
