package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/internal/testkit/texture"
)

type match struct {
	Source   string
	Distance float64
}

// newSearchWorkshop has a cache of its own, and four pictures of each of three kinds in the folder stock.
func newSearchWorkshop(t *testing.T) workshop {
	w := newWorkshop(t, 0)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	w.surfaces("stock", 3, 4)
	w.grey("query.png", texture.Draw(1, 128, 64, 77))
	return w
}

func (w workshop) search(arguments string) []match {
	out, _ := w.expect(exitOK, "similar --format jsonl "+arguments)
	return decodeLines[match](w.T, out)
}

func (w workshop) segments() []string {
	paths, err := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "streamcode/similar/*/*"))
	require.NoError(w, err)
	return paths
}

func TestSimilarRanksPicturesOfTheSameTextureFirst(t *testing.T) {
	w := newSearchWorkshop(t)
	w.expect(exitOK, "train stock --preset paper --out paper.model") // which has no chart
	for _, flags := range []string{"", "--model paper.model"} {
		matches := w.search("query.png stock --top 99 " + flags)
		require.Len(t, matches, 12)
		for i, m := range matches {
			require.Equal(t, i < 4, strings.HasPrefix(m.Source, "stock/kind1/"), matches)
			require.GreaterOrEqual(t, m.Distance, matches[max(i-1, 0)].Distance)
		}
	}
	require.Equal(t, []match{{"stock/kind2/3.png", 0}}, w.search("stock/kind2/3.png stock/ --top 1"))
	require.Equal(t, []match{{"stock/kind2/3.png", 0}}, w.search("stock/kind2/3.png stock/kind2 --top 1"))
}

func TestSimilarSearchesForACrop(t *testing.T) {
	w := newSearchWorkshop(t)
	both := texture.Draw(0, 96, 192, 1)
	copy(both.Pix[96*96:], texture.Draw(2, 96, 96, 2).Pix)
	w.grey("both.png", both)
	require.Contains(t, w.search("both.png stock --crop 0,0,96,96")[0].Source, "kind0")
	require.Contains(t, w.search("both.png stock --crop 10,110,64,64 --report sheet.html")[0].Source, "kind2")
	page := w.read("sheet.html")
	require.Equal(t, 11, strings.Count(page, `src="data:image/jpeg;base64,`))
	require.Contains(t, page, `href="stock/kind2/0.png"`)
	require.Contains(t, page, `href="both.png"`)

	_, log := w.expect(exitFailed, "similar both.png stock --crop 90,0,64,64")
	require.Contains(t, log, "both.png: the crop does not fit in 96×192 pixels")
}

func TestSimilarIgnoresLetterboxBars(t *testing.T) {
	w := newSearchWorkshop(t)
	boxed := texture.Draw(0, 96, 160, 1)
	clear(boxed.Pix)
	copy(boxed.Pix[96*32:], texture.Draw(2, 96, 96, 500).Pix)
	w.grey("boxed.png", boxed)
	best := w.search("boxed.png stock")[0]
	require.Equal(t, "stock/kind2/0.png", best.Source)
	require.Less(t, best.Distance, 0.01)
}

func TestSimilarNoticesChangesAndOutlivesDamage(t *testing.T) {
	w := newSearchWorkshop(t)
	w.write("stock/notes.txt", "no picture")
	first := w.search("query.png stock")
	segments := w.segments()
	require.Equal(t, first, w.search("query.png stock"))
	require.Equal(t, segments, w.segments(), "nothing was signed again")

	w.write("stock/added.png", w.read("query.png"))
	w.write("stock/kind0/0.png", w.read("query.png"))
	require.NoError(t, os.RemoveAll("stock/kind1"))
	changed := w.search("query.png stock")
	require.Len(t, changed, 9)
	require.Equal(t, []match{{"stock/added.png", 0}, {"stock/kind0/0.png", 0}}, changed[:2])
	require.Len(t, w.segments(), 1, "the old entries are gone")

	for _, damage := range []func(string) string{
		func(s string) string { return s[:len(s)/2] },
		func(s string) string { return s[:100] + "flaw" + s[104:] },
		func(string) string { return "" },
	} {
		path := w.segments()[0]
		w.write(path, damage(w.read(path)))
		require.Equal(t, changed, w.search("query.png stock"))
		require.NotContains(t, w.segments(), path)
	}
}

func TestSimilarGoesOnPastBadFilesAndWithoutACache(t *testing.T) {
	w := newSearchWorkshop(t)
	want := w.search("query.png stock")
	w.write("stock/cut.png", w.read("query.png")[:200])
	w.picture("stock/tiny.png", 8, 8, 0)
	w.picture("stock/clear.png", 64, 64, 64)
	require.NoError(t, os.Symlink("nowhere", "stock/link.jpg"))
	w.write("file", "")
	for _, cache := range []string{os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("PWD"), "file")} {
		t.Setenv("XDG_CACHE_HOME", cache)
		out, log := w.expect(exitFailed, "similar query.png stock --format jsonl")
		require.Equal(t, want, decodeLines[match](t, out))
		for _, name := range []string{"cut.png", "tiny.png", "clear.png", "link.jpg"} {
			require.Contains(t, log, "stock/"+name)
		}
		require.Equal(t, strings.HasSuffix(cache, "file"), strings.Contains(log, "the index was not saved"))
	}
}

func TestSimilarKeepsNamesAsText(t *testing.T) {
	w := newSearchWorkshop(t)
	w.write("=sum/<b>,\x1b.png", w.read("query.png"))
	out, _ := w.expect(exitOK, "similar query.png =sum --report sheet.html")
	require.Equal(t, "DISTANCE  SOURCE\n   0.000  \"=sum/<b>,\\x1b.png\"\n", out)
	require.NotContains(t, w.read("sheet.html"), "<b>,")

	require.NoError(t, os.Rename("=sum/<b>,\x1b.png", "=sum/a.png"))
	out, _ = w.expect(exitOK, "similar query.png =sum --format csv --report sheet.html")
	require.Equal(t, "source,distance\n'=sum/a.png,0.000000\n", out)
}

func TestSimilarRefusals(t *testing.T) {
	w := newSearchWorkshop(t)
	w.write("mine.html", "<p>mine")
	w.write("empty/notes.txt", "")
	for _, c := range []struct {
		status        int
		line, message string
	}{
		{exitUsage, "query.png stock --top 0", "--top"},
		{exitUsage, "query.png stock --format xml", "--format"},
		{exitUsage, "query.png stock --report sheet.png", "ends in .html"},
		{exitUsage, "query.png stock --report mine.html", "--force"},
		{exitFailed, "missing.png stock", "missing.png: no such file"},
		{exitFailed, "query.png missing", "missing: no such file"},
		{exitFailed, "query.png query.png", "is not a folder"},
		{exitFailed, "query.png empty", "no readable pictures"},
	} {
		_, log := w.expect(c.status, "similar "+c.line)
		require.Contains(t, log, c.message)
	}
}

func TestSimilarDropsIndexesThatAreLongUnused(t *testing.T) {
	w := newSearchWorkshop(t)
	age := func() {
		for _, path := range w.segments() {
			require.NoError(t, os.Chtimes(filepath.Dir(path), time.Time{}, time.Now().AddDate(-1, 0, 0)))
		}
	}
	w.search("query.png stock/kind0")
	old := w.segments()
	age()
	w.search("query.png stock/kind0")
	require.Equal(t, old, w.segments(), "the one in use stays")
	age()
	w.search("query.png stock/kind1")
	require.NotContains(t, w.segments(), old[0])
}

// BenchmarkSimilar times a second search of 100,000 pictures, as a whole process.
func BenchmarkSimilar(b *testing.B) {
	root, cache := jpegTree(b, 100_000, 64, 64), b.TempDir()
	search := func() *exec.Cmd {
		cmd := exec.CommandContext(b.Context(), os.Args[0], "similar", filepath.Join(root, "roll-000/IMG_000000.jpg"), root)
		cmd.Env = append(os.Environ(), beStreamcode+"=1", "XDG_CACHE_HOME="+cache)
		out, err := cmd.CombinedOutput()
		require.NoError(b, err, "%s", out)
		return cmd
	}
	first, total := cpuSeconds(search()), 0.0
	for b.Loop() {
		total += cpuSeconds(search())
	}
	b.ReportMetric(first, "first-cpu-s")
	b.ReportMetric(total/float64(b.N), "cpu-s/op")
}
