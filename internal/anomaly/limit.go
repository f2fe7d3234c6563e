package anomaly

import "math"

// baseline is how far below zero the excess of a wholly ordinary cell lies.
const baseline = 4

// Score rescales an excess so that an ordinary cell has about 0 and the limit has 1.
func Score(excess, limit float32) float32 { return (excess + baseline) / (limit + baseline) }

// Scaled returns the limit at which scores are smaller by a factor.
func Scaled(limit float32, factor float64) float32 {
	const least, most = 1e-3, 1e20 // which keep scores finite
	return float32(min(max(factor*float64(limit+baseline), least), most) - baseline)
}

// Limit returns the excess that a share rate of good pictures pass, if they have
// so many cells. A picture that is larger than those of training has as many
// more chances to stand out.
//
// The tail of the held-out excesses is taken to be exponential, as that of a
// maximum tends to be. Few pictures lean on a tail that is common.
func (m *Model) Limit(rate float64, cells int) float32 {
	const (
		tailShare   = 0.25 // of the pictures
		leastStart  = 1.5  // the excess at which the tail starts, at least
		largestRate = 0.5

		// The common tail, and for how many pictures it counts.
		priorStart, startWeight = 4.5, 3
		priorWidth, widthWeight = 1.0, 5
	)
	n := len(m.HeldOut)
	tail := m.HeldOut[n-1-int(tailShare*float64(n)):]
	var sum float64
	for _, excess := range tail {
		sum += float64(excess - tail[0])
	}
	start := (float64(n)*max(float64(tail[0]), leastStart) + startWeight*priorStart) / float64(n+startWeight)
	width := (sum + widthWeight*priorWidth) / float64(len(tail)-1+widthWeight)
	rate = min(rate, largestRate) / max(float64(cells)/float64(m.Cells), 1)
	return float32(max(start+width*math.Log(tailShare/rate), 0))
}
