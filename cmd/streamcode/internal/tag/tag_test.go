package tag

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/classifier"
	"streamcode/internal/metadata"
	"streamcode/internal/output"
	"streamcode/internal/scan"
	"streamcode/models"
	"streamcode/pipeline"
)

// A fixture is a working folder with a tree of make-believe pictures. Such a
// picture holds its class and its confidence as text.
type fixture struct {
	*testing.T
	Options
	mutex        sync.Mutex
	read, failed []string // in the last run
	onRead       func()
}

func newFixture(t *testing.T, out string) *fixture {
	t.Chdir(t.TempDir())
	f := &fixture{T: t, onRead: func() {}}
	f.Options = Options{
		Folder: "photos", Out: out, Guard: new(output.Guard),
		Model:    &models.Model{Classes: []string{"moss", "<sand>"}, Codebook: models.Codebook{Atoms: []float64{1}}, Block: models.BlockClassifier{Linear: classifier.NewLinear(2, make([]float32, 4))}},
		Progress: func(string, int) func() { return func() {} },
		Fail:     func(path string, _ error) { f.note(&f.failed, path) },
	}
	for i, name := range []string{"a.jpg", "b/c.jpg", "b/caf\xe9.jpg", "b/new\nline, \"q\".jpg", "d.jpg"} {
		f.write("photos/"+name, fmt.Sprint(i%2, 0.9-0.1*float64(i)))
	}
	return f
}

func (f *fixture) note(list *[]string, path string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	*list = append(*list, path)
}

func (f *fixture) write(path, content string) {
	require.NoError(f, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(f, os.WriteFile(path, []byte(content), 0o666))
}

func (f *fixture) content(path string) string {
	data, err := os.ReadFile(path)
	require.NoError(f, err)
	return string(data)
}

func (f *fixture) Process(r *pipeline.Result, frame *pipeline.Frame) error {
	*r = pipeline.Result{Classes: f.Model.Classes}
	if _, err := fmt.Sscan(string(frame.Image.Pix), &r.Label, &r.Confidence); err != nil {
		return errors.New("damaged")
	}
	r.Shares = []pipeline.Share{{Label: pipeline.Unknown, Fraction: 0.6}, {Label: r.Label, Fraction: 0.3}, {Label: 1 - r.Label, Fraction: 0.1}}
	return nil
}

func (f *fixture) run(ctx context.Context, o Options, after ...func(*Job)) (Summary, error) {
	f.read, f.failed = nil, nil
	job, err := Open(o)
	if err != nil {
		return Summary{}, err
	}
	summary, err := job.Run(ctx, f, func(path string, frame *pipeline.Frame) (err error) {
		f.note(&f.read, path)
		f.onRead()
		frame.Image.Pix, err = os.ReadFile(path)
		return scan.Cause(err)
	})
	for _, do := range after {
		do(job)
	}
	return summary, errors.Join(err, job.Close())
}

func (f *fixture) tag(after ...func(*Job)) Summary {
	summary, err := f.run(f.Context(), f.Options, after...)
	require.NoError(f, err)
	return summary
}

// afresh returns the output of a first run over the tree as it is.
func (f *fixture) afresh() string {
	o := f.Options
	o.Out = filepath.Join(f.TempDir(), f.Out)
	_, err := f.run(f.Context(), o)
	require.NoError(f, err)
	return f.content(o.Out)
}

func eachFormat(t *testing.T, test func(*fixture)) {
	for _, out := range []string{"tags.csv", "tags.jsonl"} {
		t.Run(out, func(t *testing.T) { test(newFixture(t, out)) })
	}
}

func TestOnlyMissingWorkIsDone(t *testing.T) {
	eachFormat(t, func(f *fixture) {
		for _, name := range []string{"notes.txt", "._a.jpg", ".cache/e.jpg", "clip.mp4"} {
			f.write("photos/"+name, "0 1")
		}
		require.NoError(f, os.Symlink("..", "photos/b/loop"))
		assert.Equal(f, Summary{Tagged: 5, Skipped: 2}, f.tag())
		assert.Equal(f, Summary{Unchanged: 5, Skipped: 2}, f.tag())
		assert.Empty(f, f.read)

		f.write("photos/0.jpg", "1 0.5")
		f.write("photos/b/c.jpg", "0 0.125")
		require.NoError(f, os.Remove("photos/d.jpg"))
		assert.Equal(f, Summary{Tagged: 2, Unchanged: 3, Removed: 1, Skipped: 2}, f.tag())
		assert.ElementsMatch(f, []string{"photos/0.jpg", "photos/b/c.jpg"}, f.read)
		assert.Equal(f, f.afresh(), f.content(f.Out))
	})
}

func TestAChangeIsSeenThoughSizeAndDateStay(t *testing.T) {
	f := newFixture(t, "tags.csv")
	f.write("photos/a.jpg", "0 0.5")
	info, err := os.Stat("photos/a.jpg")
	require.NoError(t, err)
	f.tag()
	old := scan.Stamp("photos/a.jpg")
	for try := 0; try < 1e5 && scan.Stamp("photos/a.jpg") == old; try++ { // until the file system's clock ticks
		f.write("photos/a.jpg", "1 0.5")
		require.NoError(t, os.Chtimes("photos/a.jpg", info.ModTime(), info.ModTime()))
	}
	assert.Equal(t, Summary{Tagged: 1, Unchanged: 4}, f.tag())
}

func TestFailuresGetARowAndAnotherTry(t *testing.T) {
	eachFormat(t, func(f *fixture) {
		f.write("photos/bad.jpg", "?")
		require.NoError(f, os.Symlink("../elsewhere.jpg", "photos/link.jpg"))
		assert.Equal(f, Summary{Tagged: 5, Failed: 2}, f.tag())
		first, state := f.content(f.Out), f.content(f.Out+journalSuffix)
		assert.Contains(f, first, "damaged")
		assert.Equal(f, Summary{Unchanged: 5, Failed: 2}, f.tag())
		assert.Equal(f, []string{"photos/bad.jpg", "photos/link.jpg"}, f.failed)
		assert.Equal(f, first, f.content(f.Out))
		assert.Equal(f, state, f.content(f.Out+journalSuffix))

		f.write("elsewhere.jpg", "1 0.5")
		assert.Equal(f, Summary{Tagged: 1, Unchanged: 5, Failed: 1}, f.tag())
		assert.Equal(f, f.afresh(), f.content(f.Out))
	})
}

// A kill leaves any start of the output with a whole journal, or any start of
// the journal with no rows beyond it.
func TestResumesFromEveryCut(t *testing.T) {
	eachFormat(t, func(f *fixture) {
		f.tag()
		rows, state := f.content(f.Out), f.content(f.Out+journalSuffix)
		headers := strings.Count(rows, "\n") - 5
		resume := func(rowsLeft, stateLeft string) {
			f.write(f.Out, rowsLeft)
			f.write(f.Out+journalSuffix, stateLeft)
			done := max(strings.Count(rowsLeft, "\n")-headers, 0)
			require.Equal(f, Summary{Tagged: 5 - done, Unchanged: done}, f.tag(), "%q", rowsLeft)
			require.Equal(f, rows, f.content(f.Out))
			require.Equal(f, Summary{Unchanged: 5}, f.tag())
		}
		for cut := range len(rows) {
			if cut%37 == 0 || rows[cut] == '\n' || rows[cut-1] == '\n' {
				resume(rows[:cut], state)
			}
		}
		lines := strings.SplitAfter(rows, "\n")
		for cut := 0; cut < len(state); cut += 17 {
			whole := strings.Count(state[:cut], "\n")
			resume(strings.Join(lines[:min(whole, 1)*(headers+whole-1)], ""), state[:cut])
		}
	})
}

func TestAnyHistoryEndsAsAFirstRun(t *testing.T) {
	eachFormat(t, func(f *fixture) {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 25 {
			for range random.IntN(8) {
				path := fmt.Sprintf("photos/%d/%d.jpg", random.IntN(3), random.IntN(4))
				f.write(path, []string{"?", "0 0.5", "1 0.25"}[random.IntN(3)]+strings.Repeat(" ", 3*round))
				if random.IntN(3) == 0 {
					require.NoError(f, os.Remove(path))
				}
			}
			if random.IntN(2) == 0 {
				ctx, interrupt := context.WithCancel(f.Context())
				f.onRead = interrupt
				if _, err := f.run(ctx, f.Options); err != nil {
					require.ErrorIs(f, err, context.Canceled)
				}
			}
			f.tag()
			require.Equal(f, f.afresh(), f.content(f.Out))
			assert.LessOrEqual(f, strings.Count(f.content(f.Out+journalSuffix), "\n"), 2*strings.Count(f.content(f.Out), "\n")+1)
		}
	})
}

func TestRefusalsChangeNothing(t *testing.T) {
	for message, spoil := range map[string]func(*fixture){
		"another model":  func(f *fixture) { f.Model.Codebook.Atoms[0]++ },
		"other settings": func(f *fixture) { f.Settings = "--no-unknown" },
		"shard 0/1":      func(f *fixture) { f.Shard = Shard{1, 2} },
		"another folder": func(f *fixture) { f.Folder = "photos/b" },
		"line 1 is not":  func(f *fixture) { f.write(f.Out, "my,own\n") },
		"is not as tag":  func(f *fixture) { f.write(f.Out, strings.Replace(f.content(f.Out), "d.jpg", "e.jpg", 1)) },
		"did not write":  func(f *fixture) { f.write(f.Out, "no newline") },
		"file is gone":   func(f *fixture) { require.NoError(f, os.Remove(f.Out+journalSuffix)) },
		"not written by": func(f *fixture) { f.write(f.Out+journalSuffix, "mine") },
		"no pictures":    func(f *fixture) { require.NoError(f, errors.Join(os.RemoveAll("photos"), os.Mkdir("photos", 0o777))) },
		"another run": func(f *fixture) {
			job, err := Open(f.Options)
			require.NoError(f, err)
			f.Cleanup(func() { job.Close() })
		},
	} {
		t.Run(message, func(t *testing.T) {
			eachFormat(t, func(f *fixture) {
				f.tag()
				spoil(f)
				files := func() (contents []string) {
					paths, _ := filepath.Glob("*tags*")
					for _, path := range paths {
						contents = append(contents, path, f.content(path))
					}
					return contents
				}
				before := files()
				_, err := f.run(f.Context(), f.Options)
				assert.ErrorContains(f, err, message)
				assert.Equal(f, before, files())

				f.Guard = &output.Guard{Force: true}
				if errors.Is(err, errInTheWay) {
					f.tag()
					assert.Equal(f, f.afresh(), f.content(f.Out))
				}
			})
		})
	}
}

func TestDeletingTheOutputStartsAgain(t *testing.T) {
	f := newFixture(t, "tags.csv")
	f.tag()
	require.NoError(t, os.Remove(f.Out))
	f.Model.Codebook.Atoms[0]++
	assert.Equal(t, Summary{Tagged: 5}, f.tag())
}

func TestTheFolderMayBeSpeltAnotherWay(t *testing.T) {
	f := newFixture(t, "tags.csv")
	f.tag()
	f.write("photos/e.jpg", "1 0.5")
	want := f.afresh()
	f.Folder, _ = filepath.Abs("photos")
	assert.Equal(t, Summary{Tagged: 1, Unchanged: 5}, f.tag())
	assert.Equal(t, want, f.content(f.Out))
}

func TestShardsMakeUpTheWhole(t *testing.T) {
	f := newFixture(t, "tags.jsonl")
	want, got := slices.Collect(strings.Lines(f.afresh())), []string{}
	for i := range 8 { // some stay empty
		require.NoError(t, f.Shard.Set(fmt.Sprint(i, "/8")))
		got = slices.AppendSeq(got, strings.Lines(f.afresh()))
	}
	assert.ElementsMatch(t, want, got)
	assert.True(t, (&Shard{511, 1000}).holds("b/c.jpg"), "the hash must never change")
	for _, text := range []string{"", "1", "8/8", "-1/8", "0/0", "1/2/3"} {
		assert.Error(t, f.Shard.Set(text), text)
	}
}

func TestSidecarsNeedNoSecondLabelling(t *testing.T) {
	f := newFixture(t, "tags.csv")
	f.tag()
	f.write("photos/d.jpg.xmp", "not XML <")
	for _, want := range []int{4, 0} {
		f.tag(func(j *Job) {
			changed, err := j.WriteSidecars(t.Context(), 0.3, func(string) (metadata.Picture, error) { return metadata.Picture{}, nil })
			require.NoError(t, err)
			assert.Equal(t, want, changed)
		})
		assert.Empty(t, f.read)
		assert.Equal(t, []string{"photos/d.jpg.xmp"}, f.failed)
	}
	sidecar := f.content("photos/a.jpg.xmp")
	assert.Contains(t, sidecar, ">moss<")
	assert.NotContains(t, sidecar, "sand")
	assert.NotContains(t, sidecar, "unknown")
	assert.Equal(t, "not XML <", f.content("photos/d.jpg.xmp"))
}

func TestALabelThatNeedsOnlyASmallPartIsAKeyword(t *testing.T) {
	j := &Job{Options: Options{Model: &models.Model{Classes: []string{"steel", "scratch"}, Frame: models.FrameRule{Partial: []int{1}}}}}
	shares := []pipeline.Share{{Label: 0, Fraction: 0.95}, {Label: 1, Fraction: 0.05}}
	assert.Equal(t, []string{"steel", "scratch"}, j.keywords(newEntry("", 0, 0, &pipeline.Result{Label: 1, Shares: shares}), 0.2))
	assert.Equal(t, []string{"steel"}, j.keywords(newEntry("", 0, 0, &pipeline.Result{Label: 0, Shares: shares}), 0.2))
}

func TestReport(t *testing.T) {
	f := newFixture(t, "tags.csv")
	f.write("photos/<b>#?.jpg", "1 0.01")
	f.write("photos/bad.jpg", "?")
	f.write("pages/mine.html", "<p>mine")
	thumbnail := func(string) ([]byte, error) { return []byte("jpeg"), nil }
	f.tag(func(j *Job) {
		require.NoError(t, j.WriteReport(t.Context(), "pages/tags.html", 9, thumbnail))
		require.NoError(t, j.WriteReport(t.Context(), "pages/tags.html", 2, thumbnail))
		assert.ErrorIs(t, j.WriteReport(t.Context(), "pages/mine.html", 2, thumbnail), output.ErrForeign)
	})
	page := f.content("pages/tags.html")
	assert.Regexp(t, `(?s)moss <small>the first 2 of 3.*50%</b> d.jpg.*70%.*&lt;sand&gt; <small>.*1%</b> &lt;b&gt;#.*60%.*Not read.*bad.jpg</b>: \w`, page)
	assert.Contains(t, page, `href="../photos/%3Cb%3E%23%3F.jpg"`)
	assert.Contains(t, page, `href="../photos/b/caf%E9.jpg"`)
	assert.Equal(t, "<p>mine", f.content("pages/mine.html"))

	f.write("far/away/notes.txt", "")
	require.NoError(t, os.Symlink("far/away", "linked"))
	f.tag(func(j *Job) { require.NoError(t, j.WriteReport(t.Context(), "linked/tags.html", 9, thumbnail)) })
	page = f.content("linked/tags.html")
	assert.Contains(t, page, `href="`+output.Resolve("photos")+`/b/caf%E9.jpg"`, "which holds by either path to the page")
	assert.Regexp(t, `bad.jpg</b>: \w`, page, "though it failed in an earlier run too")
}

func FuzzEntry(f *testing.F) {
	f.Add("caf\xe9\n.jpg", uint64(7), int32(-1), uint(3))
	f.Fuzz(func(t *testing.T, name string, stamp uint64, label int32, cut uint) {
		assert.Nil(t, parseEntry([]byte(name)))
		e := &entry{name: name, stamp: stamp, sum: ^stamp, scores: []score{{pipeline.Label(label), 0.5}}}
		line := e.appendLine(nil)
		assert.Equal(t, e, parseEntry(line))
		assert.Nil(t, parseEntry(line[:cut%uint(len(line)-1)]))
	})
}
