package framefile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"streamcode/pipeline"
)

func TestNoTwoFramesShareAPath(t *testing.T) {
	const still = -1
	n := NewNamer("out", ".png", []string{"photos/", "other/b.jpg", "../up"})
	n.Reserve([]string{"rtsp://first/1"})
	for range 2 {
		for _, c := range []struct {
			source string
			index  int
			want   string
		}{
			{"photos/a/b.jpg", still, "out/a/b.png"},
			{"photos/b.jpg", still, "out/b.png"},
			{"photos/b.png", still, "out/b.png.png"},
			{"other/b.jpg", still, "out/b-2.png"},
			{"../up/b-2.jpg", still, "out/b-2-2.png"},
			{"photos/b.mp4", 7, "out/b-000007.png"},
			{"photos/b.avi", 7, "out/b.avi-000007.png"},
			{"photos/b-000007.jpg", still, "out/b-000007-2.png"},
			{"photos/c-000001.jpg", still, "out/c-000001.png"},
			{"photos/c-000002.jpg", still, "out/c-000002.png"},
			{"photos/c.mp4", 1, "out/c.mp4-000001.png"},
			{"rtsp://second/1?key=secret", 3, "out/stream-2-000003.png"},
			{"rtsp://first/1", 3, "out/stream-000003.png"},
			{"/dev/video0", 1234567, "out/video0-1234567.png"},
			{"-", 0, "out/stdin-000000.png"},
		} {
			assert.Equal(t, c.want, n.Path(&pipeline.Frame{Source: c.source, Index: max(c.index, 0), Still: c.index == still}))
		}
	}
}
