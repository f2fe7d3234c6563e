package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTagWritesTheRecordsOfLabel(t *testing.T) {
	w := newWorkshop(t, 4)
	w.picture("photos/caf\xe9.png", 1500, 40, 0)
	w.write("photos/raw.nef", "II*\x00")
	w.write("photos/notes.txt", "hello")
	for _, format := range []string{"csv", "jsonl"} {
		want, _ := w.expect(exitFailed, "label photos --format "+format)
		for _, summary := range []string{"5 tagged, 0 unchanged, 1 failed", "0 tagged, 5 unchanged, 1 failed"} {
			_, log := w.expect(exitFailed, "tag photos --out tags."+format)
			assert.Contains(t, log, summary)
			assert.Equal(t, want, w.read("tags."+format))
		}
	}
	for _, flag := range []string{"--no-unknown", "--threshold 2", "--max-side 64", "--bits 10", "--shard 0/2"} {
		_, log := w.expect(exitFailed, "tag photos --out tags.csv "+flag)
		assert.Contains(t, log, "choose another --out")
	}
	for _, flags := range []string{"", "-o tags.txt", "-o t.csv --shard 2/2", "-o t.csv --xmp-share 20", "-o t.csv --report --xmp"} {
		w.expect(exitUsage, "tag photos "+flags)
	}
}

func TestTagSidecarsAndReport(t *testing.T) {
	w := newWorkshop(t, 1)
	const picture = "photos/0/0000.png"
	original := w.read(picture)
	_, log := w.expect(exitOK, "tag photos --out tags.jsonl --no-unknown --xmp --xmp-share 0.1 --report tags.html")
	var row servedRecord
	require.NoError(t, json.Unmarshal([]byte(w.read("tags.jsonl")), &row))
	assert.Contains(t, log, "pictures by label: "+row.Label+" 1\n")
	keywords, err := exec.Command("exiftool", "-b", "-xmp-dc:subject", picture+".xmp").Output()
	require.NoError(t, err)
	assert.Len(t, strings.Fields(string(keywords)), len(row.Shares))
	for keyword := range strings.FieldsSeq(string(keywords)) {
		assert.Contains(t, row.Shares, keyword)
	}
	assert.Equal(t, original, w.read(picture))
	assert.Contains(t, w.read("tags.html"), `src="data:image/jpeg;base64,/9j/`)
}

func TestTagAsAProcess(t *testing.T) {
	const pictures = 300
	w := newWorkshop(t, pictures)
	want, _ := w.expect(exitOK, "label photos --format jsonl")

	t.Run("under GNU parallel", func(t *testing.T) {
		rows, err := w.shell(`seq 0 2 | parallel "$STREAMCODE" tag photos -q --shard {}/3 --out part-{}.jsonl && cat part-*.jsonl`).Output()
		require.NoError(t, err)
		assert.Equal(t, slices.Sorted(strings.Lines(want)), slices.Sorted(strings.Lines(string(rows))))
		assert.InDelta(t, 100, strings.Count(w.read("part-1.jsonl"), "\n"), 30)
	})
	t.Run("after a kill", func(t *testing.T) {
		cmd := w.shell(`GOMAXPROCS=1 exec "$STREAMCODE" tag photos --out killed.jsonl`)
		require.NoError(t, cmd.Start())
		assert.Eventually(t, func() bool {
			rows, _ := os.ReadFile("killed.jsonl")
			return slices.Contains(rows, '\n')
		}, time.Minute, time.Millisecond)
		require.NoError(t, cmd.Process.Kill())
		require.ErrorContains(t, cmd.Wait(), "killed")
		done := strings.Count(w.read("killed.jsonl"), "\n")
		require.Less(t, done, pictures, "the kill came too late")

		_, log := w.expect(exitOK, "tag photos --out killed.jsonl")
		assert.Contains(t, log, fmt.Sprintf("%d tagged, %d unchanged", pictures-done, done))
		assert.Equal(t, want, w.read("killed.jsonl"))
	})
	t.Run("after running out of room", func(t *testing.T) {
		for _, kibibytes := range []int{4, 40} { // the journal does not fit, and then the rows
			log, err := w.shell(fmt.Sprintf(`ulimit -f %d; "$STREAMCODE" tag photos --out full.jsonl`, kibibytes)).CombinedOutput()
			assert.Error(t, err)
			assert.Contains(t, string(log), "file too large")
		}
		w.expect(exitOK, "tag photos --out full.jsonl")
		assert.Equal(t, want, w.read("full.jsonl"))
	})
}

func TestTagDoesNotRepeatAURL(t *testing.T) {
	_, log := newWorkshop(t, 0).expect(exitUsage, "tag rtsp://admin:secret@localhost/1 --out tags.csv")
	assert.NotContains(t, log, "secret")
}
