package serve

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
)

// BenchmarkPreview times what a viewer costs for a 1080p frame: the copy and the
// mask that the stream waits for, and the encoding that it does not.
func BenchmarkPreview(b *testing.B) {
	var mosaic pipeline.Frame
	require.NoError(b, media.ReadPicture("../../../../samples/mosaic.png", media.Options{Colour: true}, &mosaic))
	f, result := &pipeline.Frame{Still: true, Preprocessed: true}, new(pipeline.Result)
	pipeline.Resize(&f.Image, &mosaic.Image, image.Rect(0, 0, mosaic.Image.Width, mosaic.Image.Height), image.Pt(1920, 1080))
	labeller := newRig(b, "").options.Teacher.Labeller()
	require.NoError(b, labeller.Process(result, f))

	var s screen
	b.Run("offer", func(b *testing.B) {
		for b.Loop() {
			s.offer(f, result, labeller, nil)
		}
	})
	b.Run("offer and encode", func(b *testing.B) {
		for b.Loop() {
			s.offer(f, result, labeller, nil)
			data, err := s.encode("", labeller)
			require.NoError(b, err)
			b.ReportMetric(float64(len(data))/1000, "kB")
		}
	})
}
