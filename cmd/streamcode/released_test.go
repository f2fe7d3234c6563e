package main

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc64"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// These tests open files that the release e513043 wrote: see the README beside them.

var (
	releasedPictureModels = []string{"accurate", "fast", "paper", "colour", "one-class", "patches", "lasso", "max-side"}
	releasedArrayModels   = []string{"spd", "histograms", "vectors", "fields"}
)

// newReleasedWorkshop returns a workshop that holds a copy of the release's files.
func newReleasedWorkshop(t *testing.T) workshop {
	files, err := filepath.Abs("testdata/e513043")
	require.NoError(t, err)
	w := newWorkshop(t, 0)
	require.NoError(t, os.CopyFS(".", os.DirFS(files)))
	return w
}

// requireRecords checks that got has every field of the JSON lines in want. It may have more.
func requireRecords(t *testing.T, want, got string) {
	t.Helper()
	require.NotEmpty(t, want)
	requireFields(t, "records", decodeLines[any](t, want), decodeLines[any](t, got))
}

func requireFields(t *testing.T, path string, want, got any) {
	t.Helper()
	require.IsType(t, want, got, path)
	switch want := want.(type) {
	case map[string]any:
		dropDisagreements(want)
		if got.(map[string]any)["verdict"] != nil {
			addVerdict(want)
		}
		for key, value := range want {
			requireFields(t, path+"."+key, value, got.(map[string]any)[key])
		}
	case []any:
		require.Len(t, got, len(want), path)
		for i, value := range want {
			requireFields(t, fmt.Sprintf("%s[%d]", path, i), value, got.([]any)[i])
		}
	case float64:
		const tolerance = 0.002 // processors round differently
		require.InDelta(t, want, got, tolerance*max(want, 1), path)
	default:
		require.Equal(t, want, got, path)
	}
}

// dropDisagreements removes what has changed in a record, now that a frame's label agrees with its blocks.
func dropDisagreements(record map[string]any) {
	shares, _ := record["shares"].(map[string]any)
	if len(shares) > 1 {
		delete(record, "confidence")
	}
	label, _ := record["label"].(string)
	own, _ := shares[label].(float64)
	for class, share := range shares {
		if class != "unknown" && label != "unknown" && share.(float64) > own {
			delete(record, "shares")
			delete(record, "blocks")
		}
	}
}

// addVerdict makes a record that of a detector, which fails whatever has a region.
func addVerdict(record map[string]any) {
	delete(record, "confidence")
	record["verdict"] = "pass"
	if record["regions"] != nil || record["label"] == "unknown" {
		record["verdict"], record["label"] = "fail", "unknown"
	}
}

func TestReleasedModelsGiveTheSameAnswers(t *testing.T) {
	w := newReleasedWorkshop(t)
	commands := map[string]string{}
	for _, name := range releasedPictureModels {
		commands[name] = fmt.Sprintf("label pictures --blocks --model models/%s.model", name)
	}
	for _, name := range releasedArrayModels {
		commands[name] = fmt.Sprintf("label arrays/%s.npy --model models/%[1]s.model", name)
	}
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			got, _ := workshop{t}.expect(exitOK, command+" --format jsonl")
			requireRecords(t, w.read("answers/"+name+".jsonl"), got)
		})
	}
}

func TestReleasedModelKeepsItsCard(t *testing.T) {
	card, _ := newReleasedWorkshop(t).expect(exitOK, "model show models/max-side.model")
	for _, fact := range []string{"gravel (1)", "fast", "features=1,I,|Ix|,|Iy|,|Ixx|,|Iyy|", "160 pixels", "Held-out score"} {
		assert.Contains(t, card, fact)
	}
}

func TestTrainingContinuesFromReleasedModels(t *testing.T) {
	w := newReleasedWorkshop(t)
	w.surfaces("small", 1, 1)
	w.surfaces("unseen", 1, 1)
	for _, name := range releasedPictureModels {
		t.Run(name, func(t *testing.T) {
			w := workshop{t}
			w.expect(exitOK, fmt.Sprintf("train small --from models/%s.model --out more.model", name))
			out, _ := w.expect(exitOK, "label pictures/brick.png pictures/grass.png unseen --model more.model --no-unknown --format jsonl")
			requireRecords(t, `{"label": "brick"}
				{"label": "grass"}
				{"label": "kind0"}`, out)
			card, _ := w.expect(exitOK, "model show more.model")
			assert.Equal(t, name == "max-side", strings.Contains(card, "160 pixels"), "the size limit is kept")
		})
	}
}

// restamp makes a state file describe the copies of its pictures. An entry is
// the base64 of 8-byte words for the picture's stamp, the row's checksum, the
// number of scores and each score; the picture's name; and a checksum.
func (w workshop) restamp(state string) {
	order, table := binary.LittleEndian, crc64.MakeTable(crc64.ECMA)
	lines := strings.Split(strings.TrimSpace(w.read(state)), "\n")
	for i := 1; i < len(lines); i++ {
		entry, err := base64.StdEncoding.DecodeString(lines[i])
		require.NoError(w, err)
		entry = entry[:len(entry)-8]
		name := entry[24+8*order.Uint64(entry[16:]):]
		var file unix.Stat_t
		require.NoError(w, unix.Stat("pictures/"+string(name), &file))
		order.PutUint64(entry, crc64.Checksum(fmt.Append(nil, file.Size, file.Mtim.Nano(), file.Ctim.Nano()), table))
		lines[i] = base64.StdEncoding.EncodeToString(order.AppendUint64(entry, crc64.Checksum(entry, table)))
	}
	w.write(state, strings.Join(lines, "\n")+"\n")
}

func TestTagResumesReleasedOutput(t *testing.T) {
	for out, flags := range map[string]string{
		"tags/colour.jsonl": "--model models/colour.model",
		"tags/max-side.csv": "--model models/max-side.model --threshold 1.5",
	} {
		t.Run(filepath.Base(out), func(t *testing.T) {
			w := newReleasedWorkshop(t)
			w.restamp(out + ".state")
			rows, command := w.read(out), "tag pictures --out "+out+" "+flags

			_, log := w.expect(exitFailed, command+" --model models/fast.model")
			assert.Contains(t, log, "another model")

			_, log = w.expect(exitOK, command)
			assert.Contains(t, log, "0 tagged, 7 unchanged")
			assert.Equal(t, rows, w.read(out))

			w.write("pictures/z.png", w.read("pictures/brick.png"))
			_, log = w.expect(exitOK, command)
			assert.Contains(t, log, "1 tagged, 7 unchanged")
			added, kept := strings.CutPrefix(w.read(out), rows)
			assert.True(t, kept, "the old rows stay as they are")
			assert.Contains(t, added, "pictures/z.png")
		})
	}
}

func TestTagLabelsAgainWhatTheReleasedEmbeddedModelLabelled(t *testing.T) {
	photo, err := os.ReadFile("../../samples/palace/palace.jpg")
	require.NoError(t, err)
	w := newReleasedWorkshop(t)
	const out, command = "tags/embedded.csv", "tag pictures --out tags/embedded.csv"
	w.restamp(out + ".state")
	rows := w.read(out)

	_, log := w.expect(exitFailed, command+" --model models/fast.model")
	assert.Contains(t, log, "another model")
	w.write(out, rows+"a note of mine\n")
	_, log = w.expect(exitFailed, command)
	assert.Contains(t, log, "is not as tag wrote it")
	w.write(out, rows)

	w.write("pictures/palace.jpg", string(photo))
	w.write("pictures/palace.jpg.xmp", `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:streamcode="urn:streamcode:xmp:1/">
<dc:subject><rdf:Bag><rdf:li>bark</rdf:li><rdf:li>wood</rdf:li></rdf:Bag></dc:subject>
<streamcode:Added><rdf:Bag><rdf:li>bark</rdf:li></rdf:Bag></streamcode:Added>
</rdf:Description></rdf:RDF></x:xmpmeta>`)
	_, log = w.expect(exitOK, command+" --xmp")
	assert.Contains(t, log, "8 tagged, 0 unchanged")
	sidecar := w.read("pictures/palace.jpg.xmp")
	assert.NotContains(t, sidecar, "bark", "which tag had added")
	assert.Contains(t, sidecar, "wood", "which the user had added")
	assert.Contains(t, sidecar, "sky")

	w.expect(exitOK, "tag pictures --out fresh.csv")
	assert.Equal(t, w.read("fresh.csv"), w.read(out))
	_, log = w.expect(exitOK, command)
	assert.Contains(t, log, "0 tagged, 8 unchanged")
}

// A model that is taught from old examples is a new model, so only its labels are as they were.
func TestReleasedExamplesTeachAgain(t *testing.T) {
	w := newReleasedWorkshop(t)
	requireTaught := func(model string) {
		out, _ := w.expect(exitOK, "label pictures/brick.png pictures/gravel.png --format jsonl --no-unknown --model "+model)
		requireRecords(t, `{"label": "brick"}
			{"label": "loose gravel"}`, out)
	}
	w.expect(exitOK, "train examples --out trained.model")
	requireTaught("trained.model")

	server := startServe(t, "pictures/brick.png --examples examples")
	var state struct{ Taught, Training bool }
	for deadline := time.Now().Add(time.Minute); !state.Taught || state.Training; time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "serve did not go on with the taught model")
		require.NoError(t, json.Unmarshal(server.ask("GET /api/state", nil), &state))
	}
	requireRecords(t, `{"threshold": 1.5, "classes": [{"name": "brick", "blocks": 16}, {"name": "loose gravel", "blocks": 15}]}`,
		string(server.ask("GET /api/state", nil)))
	w.write("served.model", string(server.ask("GET /api/model", nil)))
	requireTaught("served.model")
}
