package order

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLargest(t *testing.T) {
	values := []float32{3, 9, float32(math.NaN()), 1, 9, 7, 5}
	assert.Equal(t, []int32{1, 4, 5}, Largest(nil, values, 3, 0))
	assert.Equal(t, []int32{1, 4, 5, 6}, Largest(nil, values, 10, 3))
	assert.Empty(t, Largest(nil, values, 3, 9))
}
