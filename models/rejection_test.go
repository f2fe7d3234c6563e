package models

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRejectionJudgesByFloorsAndUnknown(t *testing.T) {
	r := Rejection{Floors: []float32{0, 0.8}}
	for name, c := range map[string]struct {
		chances   []float32
		threshold float32
		class     int
		unknown   bool
	}{
		"above its floor":                {[]float32{0.05, 0.9, 0.05}, 1, 1, false},
		"the next class takes over":      {[]float32{0.3, 0.6, 0.1}, 1, 0, false},
		"but not if it is unlikely":      {[]float32{0.09, 0.79, 0.03}, 1, 0, true},
		"unknown is likelier":            {[]float32{0.2, 0.3, 0.5}, 1, 0, true},
		"a high threshold lowers floors": {[]float32{0.2, 0.3, 0.5}, 3, 1, false},
	} {
		class, novelty := r.Judge(c.chances, 1, c.threshold)
		assert.Equal(t, c.class, class, name)
		assert.Equal(t, c.unknown, novelty > c.threshold, name)
	}
}
