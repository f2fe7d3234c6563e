package event

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
)

func TestOnlyLastingChangesAreEvents(t *testing.T) {
	var out strings.Builder
	d := Changes(2*time.Second, func(e *Event, _ *pipeline.Frame, _ *pipeline.Result) error {
		line, err := e.Line()
		out.Write(line)
		return err
	})
	for i, c := range "aabbaa.abbbb!!b..." {
		f := &pipeline.Frame{Source: "belt", Index: i, Time: time.Duration(i) * time.Second, Captured: time.Unix(0, 0)}
		r := &pipeline.Result{Classes: []string{"a", "b"}, Label: pipeline.Label(c - 'a'), Confidence: 0.9}
		if f.Event = map[rune]string{'.': pipeline.Dark, '!': pipeline.Outage}[c]; f.Event != "" {
			f.Err, r = errors.New("why"), nil
		}
		require.NoError(t, d.Write(f, r))
	}
	//nolint:testifylint // several lines of JSON
	require.Equal(t, `{"source":"belt","event":"changed","frame":0,"time":0,"label":"a","confidence":0.9}
{"source":"belt","event":"changed","frame":10,"time":10,"label":"b","confidence":0.9,"previous":"a"}
{"source":"belt","event":"outage","previous":"b","error":"why"}
{"source":"belt","event":"changed","frame":14,"time":14,"label":"b","confidence":0.9}
{"source":"belt","event":"dark","frame":17,"time":17,"previous":"b","error":"why"}
`, strings.ReplaceAll(out.String(), `"captured":"1970-01-01T00:00:00.000000Z",`, ""))
}

func TestAFreezeIsOneEventUntilThePictureMoves(t *testing.T) {
	var kinds []string
	d := Changes(time.Hour, func(e *Event, _ *pipeline.Frame, _ *pipeline.Result) error {
		kinds = append(kinds, e.Kind)
		return nil
	})
	r := &pipeline.Result{Classes: []string{"a"}}
	require.NoError(t, d.Write(&pipeline.Frame{}, r))
	require.NoError(t, d.Write(&pipeline.Frame{Index: 1, Event: pipeline.Frozen, Err: errors.New("why")}, nil))
	require.NoError(t, d.Write(&pipeline.Frame{Index: 1, Repeated: true}, r))
	require.Equal(t, []string{Changed, pipeline.Frozen}, kinds)
	require.NoError(t, d.Write(&pipeline.Frame{Index: 2}, r))
	require.Equal(t, []string{Changed, pipeline.Frozen, Changed}, kinds)
}
