package record

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"image"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/plugins"
)

var classes = []string{"gravel", "=a,b"}

func sample() (*pipeline.Frame, *pipeline.Result) {
	f := &pipeline.Frame{Source: "yard.mp4", Width: 192, Height: 64, Image: plugins.Image{Width: 96, Height: 32}}
	return f, &pipeline.Result{
		Classes: classes, Confidence: 0.97, Novelty: 0.5, Grid: f.Image.Grid(),
		Shares:  []pipeline.Share{{Label: 0, Fraction: 0.5}, {Label: 1, Fraction: 0.5}},
		Regions: []pipeline.Region{{Box: image.Rect(32, 0, 64, 32), Area: 3000, Novelty: 4.2}},
		Blocks:  []pipeline.Block{{Label: 0}, {Label: 1}, {Label: pipeline.Empty}},
	}
}

// written returns the records of a good frame and of a failed one after it.
func written(t *testing.T, e Encoder) string {
	var out strings.Builder
	w := NewWriter(&out, e)
	require.NoError(t, w.Write(sample()))
	require.NoError(t, w.Write(&pipeline.Frame{Source: "yard.mp4", Index: 1, Err: errors.New("cut")}, nil))
	return out.String()
}

func TestJSONL(t *testing.T) {
	//nolint:testifylint // several lines of JSON, byte for byte
	require.Equal(t, `{"source":"yard.mp4","frame":0,"time":0.0,"width":192,"height":64,"label":"gravel","confidence":0.97,"novelty":0.5,`+
		`"shares":{"gravel":0.5,"=a,b":0.5},"regions":[{"box":[64,0,64,64],"area":3000,"novelty":4.2}],`+
		`"blocks":{"size":32,"scale":0.5,"cols":3,"rows":1,"labels":["gravel","=a,b",null]}}
{"source":"yard.mp4","frame":1,"error":"cut"}
`, written(t, NewJSONL(true)))

	f, r := sample()
	e, buf := NewJSONL(true), make([]byte, 0, 1024)
	require.Zero(t, testing.AllocsPerRun(10, func() { e.Append(buf, f, r) }))
}

func TestCSV(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(written(t, NewCSV(classes, false)))).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"0.0", "0.5", "0.5"}, rows[1][10:])
	require.Equal(t, "cut", rows[2][colError])

	rows, err = csv.NewReader(strings.NewReader(written(t, NewCSV(classes, true)))).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"64", "0", "64", "64", "'=a,b", "0.0"}, rows[2][frameColumns:])
}

func TestTable(t *testing.T) {
	lines := strings.Split(written(t, NewTable(classes, true)), "\n")
	for _, line := range []string{lines[1], lines[len(lines)-2]} {
		require.Equal(t, strings.Index(lines[0], "SOURCE"), strings.Index(line, "yard"))
	}
	require.Equal(t, indent+"a b .", lines[3])
}

func TestNamesAreRecoverable(t *testing.T) {
	for _, name := range []string{"caf\xe9", `"caf\xe9"`, `caf\xe9`, "a\x1b[2J\n", "\u009b", "砂利"} {
		f, r := sample()
		f.Source = name
		var got struct{ Source string }
		require.NoError(t, json.Unmarshal(NewJSONL(false).Append(nil, f, r), &got))
		require.False(t, strings.ContainsFunc(got.Source, unicode.IsControl))
		if got.Source[0] == '"' {
			got.Source, _ = strconv.Unquote(got.Source)
		}
		require.Equal(t, name, got.Source)
	}
}

func BenchmarkJSONL1080p(b *testing.B) {
	f, r := sample()
	r.Blocks = make([]pipeline.Block, 2040)
	e := NewJSONL(true)
	var buf []byte
	for b.Loop() {
		buf = e.Append(buf[:0], f, r)
	}
}

func TestLiveRecords(t *testing.T) {
	f, r := sample()
	f.Captured, f.Dropped, f.Crop = time.Unix(1, 5000), 3, image.Rect(10, 20, 106, 52)
	r.Classes = []string{"taught", "since"}
	e := NewJSONL(true)
	require.Regexp(t, `"captured":"1970-01-01T00:00:01.000005Z","latency":[\d.]+,"dropped":3,"width":192,"height":64,"crop":\[10,20,96,32\],`+
		`"label":"taught".*"box":\[42,20,32,32\].*"size":32,"cols"`, string(e.Append(nil, f, r)))

	outage := &pipeline.Frame{Source: "belt", Index: 7, Captured: f.Captured, Event: pipeline.Outage, Err: errors.New("gone")}
	require.JSONEq(t, `{"source":"belt","event":"outage","error":"gone","captured":"1970-01-01T00:00:01.000005Z","dropped":0}`, string(e.Append(nil, outage, nil)))

	c := NewLiveCSV(classes, false)
	rows, err := csv.NewReader(bytes.NewReader(c.Append(c.Append(c.Header(), f, r), outage, nil))).ReadAll()
	require.NoError(t, err)
	require.Equal(t, "3", rows[1][slices.Index(rows[0], "dropped")])
	require.Equal(t, "outage", rows[2][slices.Index(rows[0], "event")])
}
