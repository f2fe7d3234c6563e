package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"streamcode/evaluate"
	"streamcode/internal/ndarray"
	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/riemann"
)

// array writes a .npy file as numpy.save does. The elements are in the file's order.
func (w workshop) array(path, dtype string, fortran bool, elements any, shape ...int) {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s,), }\n",
		dtype, map[bool]string{true: "True", false: "False"}[fortran], strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", "))
	order := map[bool]binary.ByteOrder{true: binary.BigEndian, false: binary.LittleEndian}[dtype[0] == '>']
	file, err := binary.Append(append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...), order, elements)
	require.NoError(w, err)
	w.write(path, string(file))
}

// matrices returns n SPD matrices, of which matrix i has class i%3.
func matrices(n, side int, seed uint64) []float64 {
	m, rng := riemann.SPD(side), rand.New(rand.NewPCG(seed, 0))
	size, dim := m.Dims()
	identity, tangents, all := make([]float64, size), make([]float64, n*dim), make([]float64, n*size)
	for i := range side {
		identity[i*side+i] = 1
	}
	for i := range tangents {
		if tangents[i] = 0.1 * rng.NormFloat64(); i%dim == i/dim%3 {
			tangents[i]++
		}
	}
	m.Exp(all, identity, tangents)
	return all
}

func (w workshop) cycle(path string, n int, names ...string) {
	w.write(path, strings.Join(slices.Repeat(names, n/len(names)), "\r\n")+"\r\n")
}

func (w workshop) accuracies(line string) map[string]float64 {
	out, _ := w.expect(exitOK, line+" -q -f jsonl")
	all := map[string]float64{}
	for _, r := range decodeLines[evaluate.Report](w.T, out) {
		all[r.Method] = r.Accuracy
	}
	return all
}

func (w workshop) row(path string, i int) []float64 {
	a, err := ndarray.Open(path)
	require.NoError(w, err)
	defer a.Close()
	return a.Numbers(nil, i)
}

func TestMatricesFromTrainingToCodes(t *testing.T) {
	for _, side := range []int{3, 18} { // the larger takes the route for long tangents
		w := newWorkshop(t, 0)
		w.array("x.npy", "<f8", false, matrices(60, side, 1), 60, side, side)
		w.array("new.npy", "<f8", false, matrices(30, side, 2), 30, side, side)
		w.cycle("y.txt", 60, "left hand", "right", "feet")
		w.cycle("new.txt", 30, "left hand", "right", "feet")
		for _, preset := range []string{"accurate", "paper"} {
			out, _ := w.expect(exitOK, "train x.npy --labels y.txt -o m --atoms 7 --preset "+preset)
			assert.Contains(t, out, "points right")
			assert.Greater(t, w.accuracies("eval new.npy --labels new.txt -m m --no-unknown")[preset], 90.0)
		}
		out, _ := w.expect(exitOK, "model show m")
		assert.Contains(t, out, "7 atoms")

		out, _ = w.expect(exitFailed, "label missing.npy new.npy -m m -f jsonl --no-unknown")
		lines := strings.Split(strings.TrimSpace(out), "\n")
		require.Len(t, lines, 31)
		assert.Contains(t, lines[0], `"error"`)
		assert.Regexp(t, `"frame":29,.*"label":"feet"`, lines[30])

		out, _ = w.expect(exitOK, "encode new.npy -m m -o - --errors e.npy")
		assert.Equal(t, 30, strings.Count(out, `"weights"`))
		errors := w.row("e.npy", 29)
		assert.InEpsilon(t, errors[0], errors[1], 0.1)
	}
}

func TestAnArraysFormMakesNoDifference(t *testing.T) {
	const n, size = 30, 9
	w, x := newWorkshop(t, 0), matrices(n, 3, 1)
	fortran := make([]float64, len(x))
	for i, v := range x {
		fortran[i%size*n+i/size] = v // the matrices are symmetric
	}
	w.array("plain.npy", "<f8", false, x, n, 3, 3)
	w.array("fortran.npy", ">f8", true, fortran, n, 3, 3)
	w.array("volts.npy", "<f4", false, riemann.Convert[float32](floats.ScaleTo(slices.Clone(x), 1e-12, x)), n, 3, 3)
	w.array("tiny.npy", "<f8", false, floats.ScaleTo(slices.Clone(x), 1e-60, x), n, 3, 3)
	w.array("ints.npy", "<i2", false, slices.Repeat([]int16{-1, 10, 2}, n/3), n)
	w.array("floats.npy", "<f8", false, slices.Repeat([]float64{-1, 10, 2}, n/3), n, 1)
	w.array("strings.npy", "<U2", false, slices.Repeat([]rune("-1102\x00"), n/3), n)
	w.cycle("saved.txt", n, "-1.000000000000000000e+00", "1.000000000000000000e+01", "2.000000000000000000e+00")
	var first *models.Model
	for _, files := range [][2]string{{"plain", "ints.npy"}, {"fortran", "floats.npy"}, {"volts", "strings.npy"}, {"tiny", "saved.txt"}} {
		w.expect(exitOK, fmt.Sprintf("train %s.npy --labels %s -o m --atoms 6", files[0], files[1]))
		m, err := models.Load("m")
		require.NoError(t, err)
		if first == nil {
			first = m
		}
		assert.Equal(t, []string{"-1", "2", "10"}, m.Classes)
		assert.InDeltaSlice(t, first.Codebook.Atoms, m.Codebook.Atoms, 1e-3, files)
	}
}

func TestBadArraysAreExplained(t *testing.T) {
	w, x := newWorkshop(t, 0), matrices(12, 2, 1)
	w.cycle("y.txt", 12, "a", "b", "c")
	w.cycle("short.txt", 9, "a", "b", "c")
	w.array("x.npy", "<f8", false, x, 12, 2, 2)
	w.array("cut.npy", "<f8", false, x[1:], 12, 2, 2)
	w.array("huge.npy", "<f4", false, make([]float32, 65*65), 1, 65, 65)
	w.array("objects.npy", "|O", false, x, 12)
	w.array("other.npy", "<f8", false, matrices(12, 3, 1), 12, 3, 3)
	w.array("far.npy", "<f8", false, floats.ScaleTo(slices.Clone(x), 1e40, x), 12, 2, 2)
	w.write("text.npy", "1,2,3")
	x[7*4] = -1
	w.array("negative.npy", "<f8", false, x, 12, 2, 2)
	x[5*4] = math.NaN()
	w.array("nan.npy", "<f8", false, x, 12, 2, 2)
	w.expect(exitOK, "train x.npy --labels y.txt -o m")
	for line, want := range map[string]string{
		"eval negative.npy --labels y.txt":        "index 7: it is not positive definite",
		"eval nan.npy --labels y.txt":             "index 5: it holds NaN",
		"eval cut.npy --labels y.txt":             "cut short",
		"eval huge.npy --labels y.txt":            "the limit is 64×64",
		"eval text.npy --labels y.txt":            "not a .npy file",
		"eval x.npy --labels objects.npy":         "astype(str)",
		"eval x.npy --labels short.txt":           "9 labels for 12 points",
		"eval x.npy --labels y.txt --kind fields": "(n, x, y, z, 3)",
		"label far.npy -m m":                      "units the same",
		"label other.npy -m m":                    "size 3, and the model's have 2",
	} {
		_, stderr := w.expect(exitFailed, line)
		assert.Contains(t, stderr, want)
	}
	for _, line := range []string{"eval x.npy", "label x.npy", "label . -m m", "serve . -m m --listen 127.0.0.1:0", "train . --labels y.txt -o n", "encode x.npy -m m --errors x.npy"} {
		w.expect(exitUsage, line)
	}
}

func TestHistogramsAndVectorsAreToldApart(t *testing.T) {
	const n = 90
	w, rng := newWorkshop(t, 0), rand.New(rand.NewPCG(1, 1))
	counts, vectors := make([]int32, 4*n), make([]float64, 4*n)
	for i := range n {
		for range 50 {
			counts[4*i+[]int{i % 3, rng.IntN(4)}[rng.IntN(2)]]++
		}
		// The class shows only in the column with the smallest unit.
		copy(vectors[4*i:], []float64{1e-3 * (float64(i%3) + 0.05*rng.NormFloat64()), 1e3 * rng.NormFloat64(), rng.NormFloat64(), 7})
	}
	w.array("histograms.npy", "<i4", false, counts, n, 4)
	w.array("vectors.npy", "<f8", false, vectors, n, 4)
	w.cycle("y.txt", n, "a", "b", "c")
	for _, kind := range []string{"histograms", "vectors"} {
		_, stderr := w.expect(exitOK, "train --labels y.txt -o m "+kind+".npy")
		assert.Contains(t, stderr, "90 items as "+kind)
		assert.Greater(t, w.accuracies("eval --labels y.txt --folds 3 " + kind + ".npy")["accurate"], 90.0, kind)
	}
}

func TestVectorsInOtherUnitsGetNoClass(t *testing.T) {
	const n, size = 90, 4
	w := newWorkshop(t, 0)
	for path, unit := range map[string]float64{"same.npy": 1, "small.npy": 1e-3, "large.npy": 1e3} {
		rng, vectors := rand.New(rand.NewPCG(1, 1)), make([]float64, n*size)
		for i := range vectors {
			vectors[i] = unit * (rng.NormFloat64() + float64(i/size%2))
		}
		w.array(path, "<f8", false, vectors, n, size)
	}
	w.cycle("y.txt", n, "a", "b")
	w.expect(exitOK, "train --labels y.txt -o m same.npy")
	w.expect(exitOK, "label -m m same.npy")
	out, _ := w.expect(exitOK, "label -m m -f jsonl large.npy")
	assert.Equal(t, n, strings.Count(out, `"label":"unknown"`))
	_, log := w.expect(exitFailed, "label -m m small.npy")
	assert.Contains(t, log, "units")
}

func TestBrainExperimentOnSyntheticFields(t *testing.T) {
	const n, voxels = 60, 6 * 6 * 6
	w, rng := newWorkshop(t, 0), rand.New(rand.NewPCG(1, 1))
	fields, planes := make([]float32, n*voxels*3), make([]float32, n*voxels*3)
	for i := range fields {
		item, voxel, axis := i/(3*voxels), i/3%voxels, i%3
		if fields[i] = float32(rng.NormFloat64()); axis == item%3 { // each group stretches along one axis
			fields[i] *= 4
		}
		planes[(item*3+axis)*voxels+voxel] = fields[i]
	}
	w.array("fields.npy", "<f4", false, fields, n, 6, 6, 6, 3)
	w.array("planes.npy", "<f4", false, planes, n, 3, 6, 6, 6)
	w.cycle("ages.txt", n, "young", "middle", "old")
	scores := w.accuracies("eval fields.npy --labels ages.txt --folds 5 --atoms 100 --method svm,ksvd-svm,gknn,paper")
	require.Len(t, scores, 4)
	for method, accuracy := range scores {
		assert.Greater(t, accuracy, 85.0, method)
	}
	w.expect(exitOK, "train fields.npy --labels ages.txt -o m")
	w.expect(exitOK, "encode fields.npy planes.npy -m m --descriptors h.npy")
	assert.Len(t, w.row("h.npy", 0), 64)
	assert.Equal(t, w.row("h.npy", 5), w.row("h.npy", n+5))
}

func TestTrainFromLosesNoClassUnasked(t *testing.T) {
	w := newWorkshop(t, 0)
	for specimen, folder := range []struct {
		name  string
		kinds []int
	}{{"old", []int{1, 2}}, {"all", []int{0, 1, 2}}, {"test", []int{0, 1, 2}}, {"some", []int{0, 2}}} {
		for _, kind := range folder.kinds {
			w.grey(fmt.Sprintf("%s/kind%d/a.png", folder.name, kind), texture.Draw(kind, 192, 192, uint64(specimen)))
		}
	}
	w.expect(exitOK, "train old -o old.model --preset fast --credit drawn --max-side 500")
	w.expect(exitOK, "train all --from old.model -o new.model")
	old, err := models.Load("old.model")
	require.NoError(t, err)
	m, err := models.Load("new.model")
	require.NoError(t, err)
	assert.Equal(t, []any{old.Descriptor, old.Codebook.Chart, old.Card.Credits, 500}, []any{m.Descriptor, m.Codebook.Chart, m.Card.Credits, m.MaxSide})
	added := len(m.Novelty.Radii) - len(old.Novelty.Radii)
	require.Positive(t, added)
	for j, radius := range old.Novelty.Radii { // the old atoms come first
		assert.GreaterOrEqual(t, m.Novelty.Radii[j], radius)
	}
	assert.Equal(t, 100.0, w.accuracies("eval test -m new.model --no-unknown")["fast"])

	_, stderr := w.expect(exitFailed, "train some --from old.model -o lost.model")
	assert.Regexp(t, `kind1.*--forget`, stderr)
	assert.NoFileExists(t, "lost.model")
	_, stderr = w.expect(exitOK, "train some --from old.model -o lost.model --forget")
	assert.Contains(t, stderr, `forgot the classes ["kind1"]`)
	w.expect(exitUsage, "train all --from old.model -o x.model --preset paper")
}
