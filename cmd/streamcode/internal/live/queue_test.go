package live

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"streamcode/pipeline"
	"streamcode/plugins"
)

func TestAQueueReusesThePixelsOfOldFrames(t *testing.T) {
	var q queue
	var sent, taken pipeline.Frame
	buffers, now := map[*uint8]bool{}, time.Now()
	for i := range 100 {
		sent.Image.Reset(plugins.Grey, 64, 64)
		buffers[&sent.Image.Pix[0]] = true
		q.push(&sent, now.Add(time.Duration(i)*time.Second))
		if i%3 == 0 { // and the others are dropped
			q.pop(&taken)
		}
	}
	assert.LessOrEqual(t, len(buffers), 4)
}
