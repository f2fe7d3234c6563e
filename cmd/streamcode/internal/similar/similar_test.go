package similar

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
	"streamcode/models"
	"streamcode/pipeline"
)

func TestDistancesDoNotDependOnUnits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var plain, stretched []Picture
	for i := range 500 {
		x, y := float32(rng.NormFloat64()), float32(rng.NormFloat64())
		plain = append(plain, Picture{fmt.Sprint(i), Signature{x, y}})
		stretched = append(stretched, Picture{fmt.Sprint(i), Signature{20*x + 5, y}})
	}
	want, got := Nearest(Signature{0, 0}, plain, 500), Nearest(Signature{5, 0}, stretched, 500)
	var squares float64
	for i, m := range got {
		require.InDelta(t, want[i].Distance, m.Distance, 1e-4)
		squares += m.Distance * m.Distance
	}
	require.InDelta(t, 1, math.Sqrt(squares/500), 0.02, "the unit is the standard deviation")
}

// A killed search never reaches its last flush, so what it had done must be on disk before then.
func TestWorkIsSavedWhileASearchRuns(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	root := t.TempDir()
	for i := range 3 {
		require.NoError(t, os.WriteFile(filepath.Join(root, fmt.Sprint(i, ".png")), []byte("\x89PNG\r\n\x1a\n"), 0o666))
	}
	m, err := models.Embedded()
	require.NoError(t, err)
	signer, err := NewSigner(m, pipeline.FindBuiltin)
	require.NoError(t, err)

	var reads atomic.Int32
	folder := Folder{
		Path: root, Index: OpenIndex(root, ""), Signer: signer,
		Read: func(path string, f *pipeline.Frame) error {
			reads.Add(1)
			f.Image = texture.Draw(0, 32, 32, 1)
			if filepath.Base(path) == "1.png" {
				return errors.New("unreadable")
			}
			return nil
		},
		Progress: func(string, int) func() { return func() {} },
	}
	var midway map[key]Signature
	folder.Fail = func(string, error) { midway = OpenIndex(root, "").load(context.Background()) }
	folder.Index.flushed = time.Now().Add(-2 * flushEvery)
	_, err = folder.Pictures(t.Context())
	require.NoError(t, err)
	require.Len(t, midway, 1)

	folder.Index = OpenIndex(root, "")
	pictures, err := folder.Pictures(t.Context())
	require.NoError(t, err)
	require.Len(t, pictures, 2)
	require.EqualValues(t, 4, reads.Load(), "only the failure is read again")
}
