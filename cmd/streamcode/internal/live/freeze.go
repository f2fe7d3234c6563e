package live

import (
	"fmt"
	"hash/maphash"
	"sync"
	"time"
)

// FrozenAfter is how long a camera may repeat one picture before it is frozen.
const FrozenAfter = 10 * time.Second

// ErrFrozen says why a camera is frozen.
var ErrFrozen = fmt.Errorf("the camera has repeated one picture for %g s", FrozenAfter.Seconds())

const (
	freezeSamples = 4096 // of a picture, to look for movement
	codecNoise    = 32   // grey levels by which a codec may alter a sample
	maxVersions   = 1024
)

// A freezeCheck tells a repeated picture from a still scene. A codec turns one
// picture into several versions, which then recur exactly. A sensor's noise
// keeps making new ones, if only at each key frame. It is safe for concurrent use.
type freezeCheck struct {
	mu       sync.Mutex
	samples  []uint8         // of the picture at the last movement
	versions map[uint64]bool // the hashes of the pictures since then
	newest   time.Time       // when the last new version was captured
	reported bool
}

var hashSeed = maphash.MakeSeed()

// add takes a frame's pixels. It reports whether the camera is frozen, and whether that is news.
func (c *freezeCheck) add(pix []uint8, captured time.Time) (frozen, news bool) {
	hash := maphash.Bytes(hashSeed, pix)
	samples := make([]uint8, min(freezeSamples, len(pix)))
	for i := range samples {
		samples[i] = pix[(i*len(pix)+i*i)/len(samples)%len(pix)] // unevenly, or they might share a few columns
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.versions == nil || len(c.versions) == maxVersions || moved(c.samples, samples) {
		c.samples, c.versions = samples, map[uint64]bool{}
	}
	if !c.versions[hash] {
		c.versions[hash] = true
		c.newest, c.reported = captured, false
	}
	frozen = captured.Sub(c.newest) >= FrozenAfter
	news = frozen && !c.reported
	c.reported = c.reported || frozen
	return frozen, news
}

func moved(before, after []uint8) bool {
	if len(before) != len(after) {
		return true
	}
	for i, v := range before {
		if d := int(v) - int(after[i]); max(d, -d) > codecNoise {
			return true
		}
	}
	return false
}
